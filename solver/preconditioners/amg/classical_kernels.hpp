#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/atomics.hpp"
#include "solver/linalg/hash.hpp"
#include "solver/linalg/numbering.hpp"
#include "solver/preconditioners/amg/strength_kernels.hpp"

// Classical coarsening keeps some rows, and interpolates the others from the kept ones within two strong
// couplings. A row's *role* is its number on the coarse level, or one of the values below.
namespace graphsolve {

inline constexpr Index interpolated_row = -1;
inline constexpr Index set_aside_row = -2;
inline constexpr Index undecided_row = -3;

struct SplittingKernel {
  CsrView<double> a;
  const Coupling* couplings;
  Index* roles;

  GS_HD bool is_ghost(Index row) const { return row >= a.rows; }

  /// Calls `visit(position, column)` for the rows that this one depends on.
  template <class Visit>
  GS_HD void for_each_strong(Index row, const Visit& visit) const {
    const Index end = a.end(row);
    for (Index n = a.begin(row); n < end; ++n) {
      if (couplings[n].strength != 0) visit(n, a.columns[n]);
    }
  }
};

/// The parallel modified independent set of De Sterck, Yang and Heys. A row is kept if more depend on it than
/// on any undecided neighbour. Until they are numbered, kept rows have the role 0. No row outranks
/// another rank's, so both may be kept.
struct ContestKernel : SplittingKernel {
  Index* dependants;
  /// The last round in which a neighbour ranked above each row.
  Index* lost;
  Numbering numbering;

  GS_HD std::uint32_t lot_of(Index row) const { return shuffled(static_cast<Index>(numbering(row))); }
  GS_HD bool ranks_above(Index row, Index other) const {
    return dependants[row] != dependants[other] ? dependants[row] > dependants[other]
                                                : lot_of(row) > lot_of(other);
  }
};

struct CountDependants : ContestKernel {
  static constexpr const char* name = "count dependants";

  GS_HD void operator()(const Cell& row) const {
    for_each_strong(row.index, [&](Index /*position*/, Index other) { increment_shared(dependants[other]); });
  }
};

struct OpenContest : ContestKernel {
  static constexpr const char* name = "open the contest";
  const double* inverse_roots;

  GS_HD void operator()(const Cell& cell) const {
    const Index row = cell.index;
    // Another rank's rows may depend on this one, and no path leads through them.
    bool contests = dependants[row] > 0;
    for (Index n = a.begin(row); n < a.end(row) && a.width > a.rows; ++n)
      contests = contests || is_ghost(a.columns[n]);
    roles[row] = contests ? undecided_row : interpolated_row;
    if (inverse_roots[row] == 0) roles[row] = set_aside_row;
    lost[row] = 0;
  }
};

struct CompareRanks : ContestKernel {
  static constexpr const char* name = "compare ranks";
  Index round;

  GS_HD void operator()(const Cell& cell) const {
    const Index row = cell.index;
    if (roles[row] != undecided_row) return;
    for_each_strong(row, [&](Index /*position*/, Index other) {
      if (roles[other] == undecided_row) store_shared(lost[ranks_above(row, other) ? other : row], round);
    });
  }
};

/// Counts the rows that are left.
struct DecideRoles : ContestKernel, StoresTotal<Tally> {
  static constexpr const char* name = "decide roles";
  Index round;

  /// The answer is the same before and after that row's own turn.
  GS_HD bool is_kept(Index row) const {
    const Index role = load_shared(roles[row]);
    if (is_ghost(row)) return role == 0;
    return lost[row] != round && (role == 0 || role == undecided_row);
  }

  GS_HD void operator()(const Cell& cell, Tally& undecided) const {
    const Index row = cell.index;
    if (load_shared(roles[row]) != undecided_row) return;
    bool has_source = false;
    for_each_strong(row, [&](Index /*position*/, Index other) { has_source = has_source || is_kept(other); });
    if (lost[row] != round) {
      store_shared(roles[row], 0);
    } else if (has_source) {
      store_shared(roles[row], interpolated_row);
    } else {
      undecided.add(1);
    }
  }
};

/// First it marks the kept rows in `numbers`, and then it takes their numbers from there.
struct NumberKeptRows {
  static constexpr const char* name = "number the kept rows";
  Index* roles;
  Index* numbers;
  bool only_marks;

  GS_HD void operator()(const Cell& row) const {
    const bool is_kept = roles[row.index] >= 0;
    if (only_marks) {
      numbers[row.index] = is_kept ? 1 : 0;
    } else if (is_kept) {
      roles[row.index] = numbers[row.index];
    }
  }
};

/// More sources fill the coarse levels, and save hardly any iterations.
inline constexpr Index most_sources = 4;

struct InterpolationKernel : SplittingKernel {
  /// Calls `visit(coarse row, weight)` for each path to a kept row. An interpolated neighbour passes its
  /// coupling on, in proportion to its own.
  template <class Visit>
  GS_HD void for_each_path(Index row, const Visit& visit) const {
    for_each_strong(row, [&](Index n, Index other) {
      const double size = std::fabs(a.values[n]);
      if (roles[other] >= 0) return visit(roles[other], size);
      if (is_ghost(other)) return;
      double all = 0;
      for_each_strong(other, [&](Index m, Index far) { all += roles[far] >= 0 ? std::fabs(a.values[m]) : 0; });
      if (all == 0) return;
      for_each_strong(other, [&](Index m, Index far) {
        if (roles[far] >= 0) visit(roles[far], size * (std::fabs(a.values[m]) / all));
      });
    });
  }
};

/// Each row's heaviest sources, in rising order and then `nowhere`.
struct ChooseSources : InterpolationKernel {
  static constexpr const char* name = "choose sources";
  std::array<Index, most_sources>* sources;

  GS_HD void operator()(const Cell& cell) const {
    constexpr int most_seen = 24;
    std::array<Index, most_seen> seen{};
    std::array<double, most_seen> weights{};
    int count = 0;
    const auto add = [&](Index source, double weight) {
      int place = 0;
      while (place < count && seen[place] != source) ++place;
      if (place == most_seen) return;
      if (place == count) weights[count++] = 0;
      seen[place] = source;
      weights[place] += weight;
    };
    if (const Index role = roles[cell.index]; role >= 0) {
      add(role, 1);
    } else if (role == interpolated_row) {
      for_each_path(cell.index, add);
    }
    std::array<Index, most_sources> chosen{nowhere, nowhere, nowhere, nowhere};
    for (Index taken = 0; taken < std::min(count, int{most_sources}); ++taken) {
      int best = 0;
      for (int place = 1; place < count; ++place) best = weights[place] > weights[best] ? place : best;
      weights[best] = -1;
      Index place = taken;
      for (; place > 0 && chosen[place - 1] > seen[best]; --place) chosen[place] = chosen[place - 1];
      chosen[place] = seen[best];
    }
    sources[cell.index] = chosen;
  }
};

/// Without `columns`, it only counts.
struct ListSources {
  static constexpr const char* name = "list sources";
  const std::array<Index, most_sources>* sources;
  Index* offsets;
  Index* columns;

  GS_HD void operator()(const Cell& row) const {
    Index count = 0;
    for (; count < most_sources && sources[row.index][count] != nowhere; ++count) {
      if (columns != nullptr) columns[offsets[row.index] + count] = sources[row.index][count];
    }
    if (columns == nullptr) offsets[row.index] = count;
  }
};

/// The chosen sources take the weight of the others, which keeps constants.
template <class T>
struct InterpolateExtended : InterpolationKernel {
  static constexpr const char* name = "interpolation's values";
  PatternView p;
  T* values;

  GS_HD void operator()(const Cell& cell) const {
    const Index row = cell.index;
    const Index first = p.begin(row);
    const Index count = p.end(row) - first;
    if (roles[row] >= 0) values[first] = 1;
    if (roles[row] >= 0 || count == 0) return;
    std::array<Index, most_sources> sources{};
    std::array<double, most_sources> weights{};
    GS_UNROLL
    for (Index n = 0; n < most_sources; ++n) sources[n] = n < count ? p.columns[first + n] : nowhere;
    for_each_path(row, [&](Index source, double weight) {
      GS_UNROLL
      for (Index n = 0; n < most_sources; ++n) weights[n] += sources[n] == source ? weight : 0;
    });
    const double all = weights[0] + weights[1] + weights[2] + weights[3];
    const double share = share_interpolated(row);
    GS_UNROLL
    for (Index n = 0; n < most_sources; ++n) {
      if (n < count) values[first + n] = static_cast<T>(all != 0 ? share * (weights[n] / all) : share / count);
    }
  }

  /// The share is below 1 where a wall or a reaction holds the row. Weak couplings count towards the diagonal.
  GS_HD double share_interpolated(Index row) const {
    double strong = 0;
    double diagonal = 0;
    for (Index n = a.begin(row); n < a.end(row); ++n) {
      if (couplings[n].strength != 0) {
        strong += a.values[n];
      } else if (roles[a.columns[n]] != set_aside_row) {
        diagonal += a.values[n];
      }
    }
    return std::fabs(diagonal) > std::fabs(strong) ? std::fabs(strong / diagonal) : 1;
  }
};

}  // namespace graphsolve
