#pragma once

#include "solver/preconditioners/direct/scaled_matrix.hpp"

// The library reads A's rows as columns, and so finds P·Aᵀ = L·U. Both triangles are then inverted, so that a
// solve is two products whose rows are independent. One inverse of all would lose a singular matrix's solutions
// to cancellation.
namespace graphsolve {

/// The values lie row after row.
struct SquareArray {
  double* values;
  Index size;

  GS_HD double* row(Index number) const { return values + Count{number} * size; }
};

struct FillDiagonalMatrix {
  static constexpr const char* name = "fill a diagonal matrix";
  static constexpr int dimensions = 2;
  SquareArray to;
  double diagonal;

  GS_HD void operator()(const Cell& cell) const {
    to.values[cell.index] = cell.at[0] == cell.at[1] ? diagonal : 0;
  }
};

struct SpreadEntries {
  static constexpr const char* name = "spread entries";
  ScaledMatrix from;
  SquareArray to;

  GS_HD void operator()(const Cell& cell) const {
    const Index row = cell.index;
    for (Index n = from.a.begin(row); n < from.a.end(row); ++n)
      to.row(row)[from.a.columns[n]] += from.entry(row, n);
    if (from.regions.is_empty_row(row)) to.row(row)[row] = 1;
  }
};

/// cuSOLVER gets this many columns at a time. With more it multiplies by a cuBLAS of its own, which takes no
/// workspace from us and so allocates inside the graph, and a loop's body does not allow that.
constexpr Index panel_width = 64;

struct Panel {
  Index first, width;

  GS_HD Index end() const { return first + width; }
};

struct Exchanges {
  /// The pivots count from 1 at the start of their panel.
  const int* pivots;
  Index size;

  GS_HD Index partner_of(Index step) const {
    // Values that are not numbers can leave anything there.
    const Index first = step - step % panel_width;
    return first - 1 + std::clamp(pivots[step], step - first + 1, size - first);
  }
};

/// The library has made the exchanges only within the panel.
struct ExchangeBesidePanel {
  static constexpr const char* name = "exchange beside a panel";
  SquareArray factors;
  Exchanges exchanges;
  Panel panel;

  GS_HD void operator()(const Cell& cell) const {
    if (cell.index >= panel.first && cell.index < panel.end()) return;
    double* const row = factors.row(cell.index);
    for (Index step = panel.first; step < panel.end(); ++step) {
      const Index other = exchanges.partner_of(step);
      if (other == step) continue;
      const double held = row[step];
      row[step] = row[other];
      row[other] = held;
    }
  }
};

/// Lifts pivots to the size of rounding, and follows each unknown through the library's exchanges.
struct SettlePivots {
  static constexpr const char* name = "settle pivots";
  SquareArray factors;
  Exchanges exchanges;
  Index* unknowns;

  GS_HD void operator()(const Cell& cell) const {
    constexpr double least = std::numeric_limits<double>::epsilon();
    double& pivot = factors.row(cell.index)[cell.index];
    if (std::fabs(pivot) < least) pivot = least;
    Index place = cell.index;
    for (Index step = 0; step < factors.size; ++step) {
      const Index other = exchanges.partner_of(step);
      if (place == step || place == other) place = step + other - place;
    }
    unknowns[place] = cell.index;
  }
};

struct CopyTriangle {
  static constexpr const char* name = "copy a triangle";
  static constexpr int dimensions = 2;
  SquareArray from, to;
  /// The lower triangle has the diagonal.
  bool is_lower;

  GS_HD void operator()(const Cell& cell) const {
    if ((cell.at[0] <= cell.at[1]) == is_lower) to.values[cell.index] = from.values[cell.index];
  }
};

/// Multiplies by the lower triangle, or with `unknowns` by the upper one, whose diagonal is 1.
struct MultiplyByTriangle {
  static constexpr const char* name = "product with a triangle";
  static constexpr int lanes = max_group_lanes;
  SquareArray factors;
  const double* in;
  double* out;
  const Index* unknowns;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    const bool is_lower = unknowns == nullptr;
    const double sum = group.sum([&](int lane) {
      return sparse_dot(factors.row(row), (is_lower ? 0 : row + 1) + lane, is_lower ? row + 1 : factors.size,
                        lanes, [&](Index n) { return in[n]; });
    });
    if (group.leads()) out[is_lower ? row : unknowns[row]] = is_lower ? sum : in[row] + sum;
  }
};

}  // namespace graphsolve
