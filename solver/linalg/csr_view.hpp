#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "graphs/core/kernel.hpp"
#include "graphs/core/view.hpp"
#include "solver/linalg/pack.hpp"

namespace graphsolve {

inline constexpr Index nowhere = -1;

/// The position of `key` in `sorted[begin, end)`, or `nowhere`.
GS_HD Index find_sorted(const Index* sorted, Index begin, Index end, Index key) {
  if (begin >= end) return nowhere;
  for (Index count = end - begin; count > 1; count -= count / 2)
    begin += sorted[begin + count / 2] <= key ? count / 2 : 0;
  return sorted[begin] == key ? begin : nowhere;
}

/// Σ values[n]·operand(n) over every `stride`-th position from `next`, from left to right.
template <class T, class Operand>
GS_HD auto sparse_dot(const T* values, Index next, Index end, Index stride, const Operand& operand) {
  using Factor = decltype(operand(next));
  typename SumType<T, Factor>::Type sum{};
#ifdef __CUDA_ARCH__
  // The same sum, with several entries' loads in flight. Past the row's end it reloads the last entry.
  constexpr int batch = sizeof(sum) > sizeof(RowPack<float>) ? 2 : 4;
#pragma unroll 1
  for (; next < end; next += batch * stride) {
    std::array<T, batch> entry;
    std::array<Factor, batch> factor;
    GS_UNROLL
    for (int n = 0; n < batch; ++n) {
      const Index position = next + n * stride < end ? next + n * stride : end - 1;
      entry[n] = values[position];
      factor[n] = operand(position);
    }
    GS_UNROLL
    for (int n = 0; n < batch; ++n)
      sum = next + n * stride < end ? add_multiple(sum, entry[n], factor[n]) : sum;
  }
#else
  for (; next < end; next += stride) sum = add_multiple(sum, values[next], operand(next));
#endif
  return sum;
}

/// Adds up a number or a pack from each lane.
template <class Group, class Part>
GS_HD auto sum_lanes(const Group& group, const Part& part) {
  if constexpr (is_pack<decltype(part(0))>) {
    return group.merge(part);
  } else {
    return group.sum(part);
  }
}

/// Where the entries of a sparse matrix are, in compressed rows.
struct PatternView {
  const Index* offsets = nullptr;
  const Index* columns = nullptr;
  Index rows = 0;
  Index width = 0;
  Index nonzeros = 0;
  /// Longer rows are dense, and appear empty.
  Index longest = std::numeric_limits<Index>::max();

  GS_HD bool is_dense(Index row) const { return offsets[row + 1] - offsets[row] > longest; }
  GS_HD Index begin(Index row) const { return offsets[row]; }
  GS_HD Index end(Index row) const { return is_dense(row) ? offsets[row] : offsets[row + 1]; }
  /// The row must be sorted.
  GS_HD Index find(Index row, Index column) const { return find_sorted(columns, begin(row), end(row), column); }

  /// The lanes of a group kernel in which each should take about `entries` of a row.
  int lanes_for(double entries, int fewest = 1) const {
    const double wanted = std::ceil(nonzeros / (entries * std::max(rows, 1)));
    return static_cast<int>(
        std::bit_ceil(static_cast<unsigned>(std::clamp<double>(wanted, fewest, max_group_lanes))));
  }
};

template <class T>
struct CsrView : PatternView {
  const T* values = nullptr;

  /// It sums duplicates, and reads dense rows too.
  GS_HD T at(Index row, Index column) const {
    return sparse_dot(values, offsets[row], offsets[row + 1], 1,
                      [&](Index n) { return columns[n] == column ? T{1} : T{0}; });
  }

  /// Whether a row has nothing beside its diagonal, as one that holds a boundary value.
  GS_HD bool is_fixed(Index row) const {
    for (Index n = offsets[row]; n < offsets[row + 1]; ++n) {
      if (columns[n] != row && values[n] != 0) return false;
    }
    return true;
  }

  /// The absolute sum of a row without its diagonal.
  GS_HD T off_diagonal_sum(Index row) const {
    T sum = 0;
    const Index last = end(row);
    for (Index n = begin(row); n < last; ++n) sum += columns[n] != row ? std::fabs(values[n]) : 0;
    return sum;
  }

  /// One row of the product with a vector, in every lane of the group.
  template <class V, class Group>
  GS_HD auto times(Index row, const V* x, const Group& group) const {
    return sum_lanes(group, [&](int lane) {
      return sparse_dot(values, begin(row) + lane, end(row), group.lanes,
                        [&](Index n) { return x[columns[n]]; });
    });
  }
};

/// Calls `visit(position)` for a row's entries, shared out among a group's lanes.
template <class Group, class Visit>
GS_HD void for_each_entry(const PatternView& pattern, Index row, const Group& group, const Visit& visit) {
  if constexpr (SerialGroup<Group>) {
    if (group.may_ignore_lanes()) {
      const Index end = pattern.end(row);
      for (Index n = pattern.begin(row); n < end; ++n) visit(n);
      return;
    }
  }
  group.run([&](int lane) {
    const Index end = pattern.end(row);
    for (Index n = pattern.begin(row) + lane; n < end; n += group.lanes) visit(n);
  });
}

}  // namespace graphsolve
