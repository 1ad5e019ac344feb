#pragma once

#include <optional>

#include "solver/linalg/sparse_matrix.hpp"
#include "solver/operators/grid/grid.hpp"
#include "solver/operators/grid/partition.hpp"
#include "solver/study/io/files.hpp"
#include "solver/study/io/npz.hpp"

// Matrices, vectors and fields by file name, checked against what the problem needs.
namespace graphsolve {

/// (nz, ny, nx), without the axes that the grid does not have.
Shape shape_of(const Grid& grid);

/// A box of cells, in an array of that shape with x last.
ArrayPart part_of_array(const CellBox& box, const Shape& shape);

/// The arrays that can hold a field.
struct FieldShape {
  Shape full;
  /// For a wall, this is `full` without the axis across it.
  Shape squeezed;
  /// For messages: who needs that shape, with the verb, as in "the grid needs".
  std::string needed_by;
  /// The part that one of several ranks reads.
  std::optional<CellBox> part{};

  static FieldShape of_cells(const Grid& grid) { return {shape_of(grid), shape_of(grid), "the grid needs"}; }
  static FieldShape of_faces(Grid grid, int axis);
  static FieldShape of_wall(Grid grid, Side side);

  FieldShape only(const std::optional<CellBox>& box) const { return {full, squeezed, needed_by, box}; }
  /// Refuses a file whose array has another shape.
  void require(const Shape& found, const Path& path) const;
};

struct NumberTable {
  /// The values lie one column after another.
  std::vector<double> values;
  Count columns = 0;
};

struct SystemFile {
  SparseMatrix matrix;
  /// These are empty unless the file has them.
  std::vector<double> rhs, initial_guess;
};

/// How an array is taken as vectors, each of `size` values if that is given. Any other is refused.
Shape rows_and_columns_of(const Shape& found, const Path& path, std::optional<Count> size);
void require_finite(double value, Count position, const Path& path);

/// Opens an archive within the limits on data files.
Npz open_npz(const Path& path, std::string_view bytes);

/// Reads a square matrix: Matrix Market, SciPy's .npz, PETSc's binary, or a dense array of NumPy's.
SystemFile read_system(const Path& path);
inline SparseMatrix read_system_matrix(const Path& path) { return read_system(path).matrix; }

/// Reads the columns of a .mtx, .npy or .npz file, of PETSc's binary or of a table in text, one after another.
/// A single row counts as a column. The numbers are finite, and each column has `size` of them if that is
/// given.
NumberTable read_table(const Path& path, std::optional<Count> size);
inline std::vector<double> read_vectors(const Path& path, std::optional<Count> size) {
  return read_table(path, size).values;
}

/// Reads a .npy or .npz array of that shape, or a .mtx vector.
std::vector<double> read_field(const Path& path, const FieldShape& shape);

/// Several vectors of that shape, one after another, become the columns of an array.
NpyArray as_array(const Shape& shape, std::span<const double> values);
/// Writes that array as .npy or .mtx.
void write_solution(const Path& path, const Shape& shape, std::span<const double> values);

}  // namespace graphsolve
