#pragma once

#include <optional>

#include "solver/linalg/sparse_matrix.hpp"
#include "solver/operators/grid/grid.hpp"
#include "solver/study/io/files.hpp"
#include "solver/study/io/npy.hpp"

// Matrices, vectors and fields by file name, checked against what the problem needs.
namespace graphsolve {

/// (nz, ny, nx), without the axes that the grid does not have.
Shape shape_of(const Grid& grid);

struct SystemFile {
  SparseMatrix matrix;
  /// Empty unless the file has them.
  std::vector<double> rhs, initial_guess;
};

/// A square Matrix Market matrix.
SystemFile read_system(const Path& path);
inline SparseMatrix read_system_matrix(const Path& path) { return read_system(path).matrix; }

/// The columns of a .mtx or .npy file, one after another, or text with one number a line. A single row counts
/// as a column. The numbers are finite, and each column has `size` of them if that is given.
std::vector<double> read_vectors(const Path& path, std::optional<Count> size);

/// One value per cell from .npy of the grid's shape, or from a .mtx vector.
std::vector<double> read_field(const Path& path, const Grid& grid);

/// .npy or .mtx. Several vectors of that shape, one after another, become the file's columns.
void write_solution(const Path& path, const Shape& shape, std::span<const double> values);

}  // namespace graphsolve
