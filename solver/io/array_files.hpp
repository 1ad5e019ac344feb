#pragma once

#include "solver/grid/grid.hpp"
#include "solver/io/files.hpp"
#include "solver/io/npy.hpp"
#include "solver/linalg/sparse_matrix.hpp"

// Matrices, vectors and fields by file name, checked against what the problem needs.
namespace graphsolve {

/// (nz, ny, nx), without the axes that the grid does not have.
Shape shape_of(const Grid& grid);

/// A square Matrix Market matrix.
SparseMatrix read_system_matrix(const Path& path);

/// `size` finite numbers from .mtx, .npy, or text with one a line.
std::vector<double> read_vector(const Path& path, Count size);

/// One value per cell from .npy of the grid's shape, or from a .mtx vector.
std::vector<double> read_field(const Path& path, const Grid& grid);

/// .npy or .mtx
void write_solution(const Path& path, const Shape& shape, std::span<const double> values);

}  // namespace graphsolve
