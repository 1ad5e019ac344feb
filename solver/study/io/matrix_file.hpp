#pragma once

#include "solver/linalg/sparse_matrix.hpp"

namespace graphsolve {

/// A file's entries with symmetry expanded; duplicates are still separate. Its size follows the file's,
/// whatever the header claims.
struct MatrixFile {
  Count rows = 0;
  Count columns = 0;
  std::vector<MatrixEntry> entries;
  /// These are empty unless a file of AMGX's or PETSc's has them.
  std::vector<double> rhs, initial_guess;

  SparseMatrix to_sparse() const { return matrix_from_entries(rows, columns, entries); }
};

}  // namespace graphsolve
