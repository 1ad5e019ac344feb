#pragma once

#include <optional>
#include <vector>

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// Zero-based.
struct MatrixEntry {
  Index row;
  Index column;
  double value;
};

/// A matrix on the host in compressed sparse rows, with sorted columns and no duplicates.
struct SparseMatrix {
  Count rows = 0;
  Count column_count = 0;
  std::vector<Count> offsets{0};
  std::vector<Index> columns;
  std::vector<double> values;

  /// Entries may come in any order; duplicates are summed.
  static SparseMatrix from_entries(Count rows, Count column_count, const std::vector<MatrixEntry>& entries);

  Count nonzeros() const { return std::ssize(values); }
  double at(Count row, Count column) const;
  Count longest_row() const;
  std::vector<double> row_sums() const;

  /// An entry that differs from its mirror image by more than rounding.
  std::optional<MatrixEntry> find_asymmetry() const;

  /// Whether every row sums to zero, to 1e-13 of its absolute sum.
  bool rows_sum_to_zero() const;
  bool columns_sum_to_zero() const;
};

}  // namespace graphsolve
