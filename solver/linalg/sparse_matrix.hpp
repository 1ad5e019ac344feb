#pragma once

#include <vector>

#include "solver/linalg/csr.hpp"

namespace graphsolve {

/// Its arrays are on the host.
using SparseMatrix = Csr<std::vector>;

/// Rows and columns count from 0.
struct MatrixEntry {
  Index row;
  Index column;
  double value;
};

/// Entries may come in any order. Columns are sorted, and duplicates summed.
SparseMatrix matrix_from_entries(Count rows, Count column_count, const std::vector<MatrixEntry>& entries);

std::vector<double> row_sums(const SparseMatrix& a);
/// The entry that differs most from its mirror image, for a message. Rows must be sorted.
MatrixEntry least_symmetric_entry(const SparseMatrix& a);

}  // namespace graphsolve
