#pragma once

#include <ostream>
#include <span>
#include <string>
#include <string_view>

#include "solver/linalg/sparse_matrix.hpp"

namespace graphsolve {

/// A file's entries with symmetry expanded; duplicates are still separate. Its size follows the file's,
/// whatever the header claims.
struct MatrixMarket {
  Count rows = 0;
  Count columns = 0;
  std::vector<MatrixEntry> entries;
  /// Empty unless an AMGX file has them.
  std::vector<double> rhs, initial_guess;

  SparseMatrix to_sparse() const { return matrix_from_entries(rows, columns, entries); }
};

/// Real, integer and pattern files, as coordinates or arrays, and AMGX's extension. `name` is for error
/// messages.
MatrixMarket parse_matrix_market(std::string_view text, const std::string& name);

/// As "coordinate real general", with digits enough to read back the same bits.
void write_matrix_market(std::ostream& out, const SparseMatrix& matrix);

/// As an array, whose columns lie one after another.
void write_matrix_market(std::ostream& out, std::span<const double> values, Count columns = 1);

}  // namespace graphsolve
