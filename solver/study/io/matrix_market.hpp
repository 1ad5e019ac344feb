#pragma once

#include <ostream>
#include <span>
#include <string>
#include <string_view>

#include "solver/study/io/matrix_file.hpp"

namespace graphsolve {

/// Reads real, integer and pattern files, as coordinates or arrays, and AMGX's extension. `name` is for error
/// messages.
MatrixFile parse_matrix_market(std::string_view text, const std::string& name);

/// Writes "coordinate real general", with digits enough to read back the same bits.
void write_matrix_market(std::ostream& out, const SparseMatrix& matrix);

/// Writes an array, whose columns lie one after another.
void write_matrix_market(std::ostream& out, std::span<const double> values, Count columns = 1);

}  // namespace graphsolve
