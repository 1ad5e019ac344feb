#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/kernel.hpp"
#include "solver/linalg/balance.hpp"
#include "solver/operators/csr/csr_rows.hpp"
#include "solver/linalg/hash.hpp"

namespace graphsolve {

/// To zero-based 32-bit indices. One that does not fit becomes −1.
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

/// Finds the first row that ends before it starts.
struct CheckOffsets : StoresTotal<FirstFound> {
  static constexpr const char* name = "check offsets";
  const Index* offsets;

  GS_HD void operator()(const Cell& row, FirstFound& bad) const {
    if (offsets[row.index + 1] < offsets[row.index]) bad.merge({row.index, 0});
  }
};

struct CsrFindings {
  /// A row, and as its value the position of an entry with a bad column or value.
  FirstFound bad_entry;
  Maximum longest_row;
  Tally unsorted_entries, unbalanced_rows;
  /// Σ aᵢⱼ·vⱼ for an irregular v. It cancels if every column sums to zero, and otherwise only by chance.
  Balance<ReproducibleSum> columns;

  GS_HD void merge(const CsrFindings& other) {
    bad_entry.merge(other.bad_entry);
    longest_row.merge(other.longest_row);
    unsorted_entries.merge(other.unsorted_entries);
    unbalanced_rows.merge(other.unbalanced_rows);
    columns.merge(other.columns);
  }
};

struct InspectRows : StoresTotal<CsrFindings> {
  static constexpr const char* name = "inspect rows";
  CsrRows rows;
  Index size;

  GS_HD void operator()(const Cell& row, CsrFindings& found) const {
    const Index begin = rows.offsets[row.index];
    const Index end = rows.offsets[row.index + 1];
    Balance<> balance;
    for (Index n = begin; n < end; ++n) {
      const Index column = rows.columns[n];
      if (column < 0 || column >= size || !std::isfinite(rows.values[n]))
        found.bad_entry.merge({row.index, static_cast<double>(n)});
      if (n > begin && column <= rows.columns[n - 1]) found.unsorted_entries.add(1);
      balance.add(rows.values[n]);
      found.columns.add(rows.values[n] * irregular(column));
    }
    found.longest_row.add(end - begin);
    if (!balance.cancels()) found.unbalanced_rows.add(1);
  }
};

}  // namespace graphsolve
