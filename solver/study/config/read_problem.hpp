#pragma once

#include "solver/study/config/value_reader.hpp"

// Each takes a section that `complete` has checked and filled.
namespace graphsolve {

GridProblem read_grid_problem(const Setting& setting, const ValueReader& values);
/// Ranks divide the rows in blocks of `block_size`.
MatrixProblem read_matrix_problem(const Setting& setting, const ValueReader& values, int block_size);
TimeInterval read_time(const Setting& time, const Grid& grid, const ValueReader& values);

}  // namespace graphsolve
