#pragma once

#include "solver/linalg/csr_view.hpp"

// The kernels behind sparse_algebra.hpp that fill known patterns with values.
namespace graphsolve {

/// A row of C = A·B in FP64. Each sum follows the order of A's row, whatever the number of lanes. B's rows must
/// hold no duplicates.
template <class Left, class Right>
struct MultiplyRows {
  static constexpr const char* name = "product's values";
  static constexpr Index sums_per_lane = 8;
  static constexpr std::size_t scratch_per_lane = sums_per_lane * (sizeof(double) + sizeof(Index));
  int lanes;
  CsrView<Left> a;
  CsrView<Right> b;
  PatternView c;
  double* values;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    const Index capacity = sums_per_lane * lanes;
    auto* sums = static_cast<double*>(group.scratch);
    auto* columns = reinterpret_cast<Index*>(sums + capacity);
    for (Index first = c.begin(row); first < c.end(row); first += capacity) {
      const Index count = std::min(capacity, c.end(row) - first);
      group.run([&](int lane) {
        for (Index n = lane; n < count; n += lanes) {
          columns[n] = c.columns[first + n];
          sums[n] = 0;
        }
      });
      const Index end = a.end(row);
      for (Index n = a.begin(row); n < end; ++n) {
        const double factor = a.values[n];
        for_each_entry(b, a.columns[n], group, [&](Index m) {
          const double entry = b.values[m];
          const Index place = find_sorted(columns, 0, count, b.columns[m]);
          if (place != nowhere) sums[place] = std::fma(factor, entry, sums[place]);
        });
      }
      group.run([&](int lane) {
        for (Index n = lane; n < count; n += lanes) values[first + n] = sums[n];
      });
    }
  }
};

template <class T>
struct TransposeRows {
  static constexpr const char* name = "transpose's values";
  int lanes;
  CsrView<T> a;
  PatternView transposed;
  T* values;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    for_each_entry(transposed, row, group,
                   [&](Index n) { values[n] = a.values[a.find(transposed.columns[n], row)]; });
  }
};

}  // namespace graphsolve
