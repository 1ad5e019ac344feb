#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/kernel.hpp"
#include "solver/linalg/balance.hpp"
#include "solver/linalg/csr_view.hpp"

namespace graphsolve {

/// Converts to zero-based 32-bit indices. One that does not fit becomes −1.
struct NarrowIndices {
  static constexpr const char* name = "narrow indices";
  const void* from;
  bool is_wide;
  int base;
  View<Index> to;

  GS_HD void operator()(const Cell& cell) const {
    const Count index =
        is_wide ? static_cast<const Count*>(from)[cell.index] : static_cast<const Index*>(from)[cell.index];
    to[cell.index] = index < base || index > max_kernel_cells ? -1 : static_cast<Index>(index - base);
  }
};

/// Rounding to floats spoils the row sums of a singular matrix, and then no x of mean zero meets a tolerance of
/// FP64. Where a row's sum is no more than that rounding, it is taken off the diagonal.
struct RestoreZeroSums {
  static constexpr const char* name = "restore zero row sums";
  PatternView a;
  double* values;

  GS_HD void operator()(const Cell& row) const {
    Balance<> entries;
    Index diagonal = nowhere;
    for (Index n = a.offsets[row.index]; n < a.offsets[row.index + 1]; ++n) {
      entries.add(values[n]);
      if (a.columns[n] == row.index) diagonal = n;
    }
    // The caller may have summed the diagonal in floats too.
    constexpr double rounding = 4 * std::numeric_limits<float>::epsilon();
    const double sum = entries.sum.value();
    if (diagonal != nowhere && std::isfinite(sum) && entries.cancels(rounding)) values[diagonal] -= sum;
  }
};

/// Finds the first row that ends before it starts.
struct CheckOffsets : StoresTotal<FirstFound> {
  static constexpr const char* name = "check offsets";
  const Index* offsets;

  GS_HD void operator()(const Cell& row, FirstFound& bad) const {
    if (offsets[row.index + 1] < offsets[row.index]) bad.merge({row.index, 0});
  }
};

struct PatternFindings {
  /// A row, and as its value the position of the entry.
  FirstFound bad_column;
  Maximum longest_row;
  Tally unsorted_entries;

  GS_HD void merge(const PatternFindings& other) {
    bad_column.merge(other.bad_column);
    longest_row.merge(other.longest_row);
    unsorted_entries.merge(other.unsorted_entries);
  }
};

struct InspectColumns : StoresTotal<PatternFindings> {
  static constexpr const char* name = "inspect columns";
  PatternView a;

  GS_HD void operator()(const Cell& row, PatternFindings& found) const {
    const Index begin = a.offsets[row.index];
    const Index end = a.offsets[row.index + 1];
    for (Index n = begin; n < end; ++n) {
      const Index column = a.columns[n];
      if (column < 0 || column >= a.width) found.bad_column.merge({row.index, static_cast<double>(n)});
      if (n > begin && column <= a.columns[n - 1]) found.unsorted_entries.add(1);
    }
    found.longest_row.add(end - begin);
  }
};

}  // namespace graphsolve
