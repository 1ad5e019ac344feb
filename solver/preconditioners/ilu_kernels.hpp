#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/atomics.hpp"
#include "solver/linalg/hash.hpp"
#include "solver/linalg/row_survey.hpp"

// Rows of one colour are not coupled, so they are factorised and solved together. An entry belongs to L if its
// column has an earlier colour than its row, and to U if a later one.
namespace graphsolve {

/// Labels each row with its own number, and dense ones and ghosts with `nowhere`.
struct LabelSparseRows {
  static constexpr const char* name = "label sparse rows";
  PatternView a;
  Index* labels;

  GS_HD void operator()(const Cell& row) const {
    labels[row.index] = row.index >= a.rows || a.is_dense(row.index) ? nowhere : row.index;
  }
};

struct TakeDiagonal {
  static constexpr const char* name = "take the diagonal";
  CsrView<double> a;
  double* diagonal;

  GS_HD void operator()(const Cell& row) const { diagonal[row.index] = a.at(row.index, row.index); }
};

struct ColouringProgress {
  Tally waiting;
  Maximum last_colour;

  GS_HD void merge(const ColouringProgress& other) {
    waiting.merge(other.waiting);
    last_colour.merge(other.last_colour);
  }
};

/// A row takes the first free colour once all neighbours that rank above it have theirs (Jones and Plassmann).
/// The colours depend on the ranks alone, not on the round in which a row sees them.
struct ColourRows : StoresTotal<ColouringProgress> {
  static constexpr const char* name = "colour rows";
  std::array<PatternView, 2> matrix_and_transpose;
  const double* diagonal;
  Index* colours;

  GS_HD void operator()(const Cell& row, ColouringProgress& progress) const {
    Index colour = load_shared(colours[row.index]);
    if (colour == nowhere) store_shared(colours[row.index], colour = choose(row.index));
    progress.waiting.add(colour == nowhere ? 1 : 0);
    progress.last_colour.add(colour);
  }

  /// A row with a zero diagonal comes after its neighbours, whose elimination fills that in.
  GS_HD std::uint32_t rank(Index row) const { return shuffled(row) | (diagonal[row] != 0 ? 1U << 31U : 0); }

  /// The colours from `first` on, as many as one word can mark.
  struct Window {
    static constexpr Index size = 64;
    Index first;
    Index earliest = first;
    std::uint64_t taken = 0;
  };

  /// Returns false if a neighbour that comes first has no colour yet.
  GS_HD bool mark_neighbours(Index row, const PatternView& side, Window& window) const {
    const std::uint32_t own_rank = rank(row);
    for (Index n = side.begin(row); n < side.end(row); ++n) {
      const Index other = side.columns[n];
      if (rank(other) <= own_rank) continue;
      const Index colour = load_shared(colours[other]);
      if (colour == nowhere) return false;
      const Index place = colour - window.first;
      if (place >= 0 && place < Window::size) window.taken |= std::uint64_t{1} << place;
      if (diagonal[row] == 0 && diagonal[other] != 0) window.earliest = std::max(window.earliest, colour + 1);
    }
    return true;
  }

  GS_HD Index choose(Index row) const {
    for (Index colour = 0;;) {
      Window window{colour};
      for (const PatternView& side : matrix_and_transpose) {
        if (!mark_neighbours(row, side, window)) return nowhere;
      }
      for (colour = window.earliest; colour < window.first + Window::size; ++colour) {
        if ((window.taken >> (colour - window.first) & 1U) == 0) return colour;
      }
    }
  }
};

/// Without `rows`, it marks the rows of one colour in `offsets`.
struct ListColour {
  static constexpr const char* name = "list a colour";
  const Index* colours;
  Index colour;
  Index* offsets;
  Index* rows;

  GS_HD void operator()(const Cell& row) const {
    const bool belongs = colours[row.index] == colour;
    if (rows == nullptr) {
      offsets[row.index] = belongs ? 1 : 0;
    } else if (belongs) {
      rows[offsets[row.index]] = row.index;
    }
  }
};

/// L and U in A's pattern, with sorted rows, and the rows of one colour.
struct ColourOfFactors {
  PatternView pattern;
  double* values;
  double* pivots;
  const Index* colours;
  Index colour;
  const Index* rows;
};

/// Starts from A's values, with its diagonal in `pivots`.
struct FactoriseColour : ColourOfFactors {
  static constexpr const char* name = "factorise a colour";
  /// Only a symmetric matrix has a survey here. If it may be definite, pivots keep the diagonal's sign, so that
  /// CG can use the factors.
  const RowSurvey* survey;
  bool keep_definite = false;

  GS_HD void begin() {
    keep_definite = survey != nullptr && survey->diagonal_has_both_signs == 0 && !survey->has_zero_diagonal();
  }

  GS_HD void operator()(const Cell& cell) const {
    const Index row = rows[cell.index];
    const double diagonal = pivots[row];
    double size = std::fabs(diagonal);
    for (Index n = pattern.begin(row); n < pattern.end(row); ++n) size = std::max(size, std::fabs(values[n]));
    double pivot = diagonal;
    for (Index earlier = 0; earlier < colour; ++earlier) {
      for (Index n = pattern.begin(row); n < pattern.end(row); ++n) {
        if (colours[pattern.columns[n]] == earlier) pivot -= eliminate(row, n);
      }
    }
    const double reference = diagonal != 0 ? std::fabs(diagonal) : size;
    const bool unusable =
        !(std::fabs(pivot) > 1e-10 * reference) || (keep_definite && (pivot < 0) != (diagonal < 0));
    pivots[row] = unusable ? std::copysign(size != 0 ? size : 1, diagonal) : pivot;
  }

  /// Returns what the row's pivot loses.
  GS_HD double eliminate(Index row, Index position) const {
    const Index source = pattern.columns[position];
    const double factor = values[position] /= pivots[source];
    double loss = 0;
    for (Index n = pattern.begin(source); n < pattern.end(source); ++n) {
      const Index column = pattern.columns[n];
      if (column == row) {
        loss = factor * values[n];
      } else if (colours[column] > colours[source]) {
        if (const Index found = pattern.find(row, column); found != nowhere)
          values[found] -= factor * values[n];
      }
    }
    return loss;
  }
};

/// Forward, z = r − Lz. Backward, z = (z − Uz) / pivot.
struct SubstituteColour : ColourOfFactors {
  static constexpr const char* name = "substitute a colour";
  int lanes;
  bool forward, backward;
  const double* r;
  double* z;

  template <class Group>
  GS_HD void operator()(Index item, const Group& group) const {
    const Index row = rows[item];
    const double known = group.sum([&](int lane) {
      return sparse_dot(values, pattern.begin(row) + lane, pattern.end(row), lanes, [&](Index n) {
        const Index column = pattern.columns[n];
        const bool is_known = forward ? colours[column] < colour : colours[column] > colour;
        return is_known ? z[column] : 0.0;
      });
    });
    if (!group.leads()) return;
    const double rest = (forward ? r[row] : z[row]) - known;
    z[row] = backward ? rest / pivots[row] : rest;
  }
};

}  // namespace graphsolve
