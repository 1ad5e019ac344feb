#include "solver/study/io/array_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "graphsolve/errors.hpp"
#include "solver/study/io/foreign_formats.hpp"
#include "solver/study/io/matrix_market.hpp"
#include "solver/study/io/petsc_binary.hpp"
#include "solver/study/io/scipy_matrix.hpp"
#include "solver/study/io/text_table.hpp"

namespace graphsolve {
namespace {

[[noreturn]] void refuse_size(const Path& path, const std::string& found, std::optional<Count> size) {
  throw InputError(fmt::format("{} has {}, but columns{} are needed", path.string(), found,
                               size ? fmt::format(" of {0} values, in shape ({0},) or ({0}, k),", *size) : ""));
}

bool fits(Count rows, Count columns, std::optional<Count> size) {
  return rows > 0 && columns > 0 && (!size || rows == *size || (rows == 1 && columns == *size));
}

void require_all_finite(const NpyArray& array, const Path& path) {
  for (Count n = 0; n < std::ssize(array.values); ++n) require_finite(array.values[n], n, path);
}

std::vector<double> transposed(std::span<const double> values, Count rows) {
  const Count columns = std::ssize(values) / rows;
  std::vector<double> result(values.size());
  for (Count n = 0; n < std::ssize(values); ++n) result[n % columns * rows + n / columns] = values[n];
  return result;
}

NumberTable columns_of(const MatrixFile& file, const Path& path, std::optional<Count> size) {
  if (!fits(file.rows, file.columns, size))
    refuse_size(path, fmt::format("size {} x {}", file.rows, file.columns), size);
  // A sparse file may be the matrix itself, given by mistake, or claim more than memory holds.
  constexpr Count most_sparse_columns = 256;
  const Count entries = std::ssize(file.entries);
  const bool is_full = entries >= file.rows * file.columns;
  if (!size && entries < std::max(file.rows, file.columns) / most_sparse_columns)
    throw InputError(
        fmt::format("{} is {} x {}, but has only {} entries", path.string(), file.rows, file.columns, entries));
  if (!is_full && file.rows > 1 &&
      (file.columns == file.rows || file.columns > std::min(most_sparse_columns, entries + 1))) {
    throw InputError(
        fmt::format("{} is a sparse {} x {} matrix, not vectors; so many columns must all be written out",
                    path.string(), file.rows, file.columns));
  }
  std::vector<double> values(file.rows * file.columns, 0);
  for (const MatrixEntry& entry : file.entries) values[entry.row + entry.column * file.rows] += entry.value;
  return {std::move(values), file.columns};
}

NumberTable columns_of(const NpyArray& array, const Path& path, std::optional<Count> size) {
  const Count rows = rows_and_columns_of(array.shape, path, size).front();
  require_all_finite(array, path);
  return {transposed(array.values, rows), std::ssize(array.values) / rows};
}

NumberTable columns_of(const PetscFile& file, const Path& path, std::optional<Count> size) {
  if (file.vectors.empty() && file.matrices.size() == 1) return columns_of(file.matrices[0], path, size);
  if (!file.matrices.empty() && file.vectors.size() != 1) {
    throw InputError(fmt::format("{} has {} vectors beside its matrices, so it is not clear which is meant",
                                 path.string(), file.vectors.size()));
  }
  std::vector<double> values;
  for (const std::vector<double>& vector : file.vectors) {
    if (vector.empty() || std::ssize(vector) != size.value_or(std::ssize(file.vectors[0])))
      refuse_size(path, fmt::format("a vector of {} values", vector.size()), size);
    values.insert(values.end(), vector.begin(), vector.end());
  }
  return {std::move(values), std::ssize(file.vectors)};
}

NumberTable read_text_vectors(const std::string& text, const Path& path, std::optional<Count> size) {
  const NpyArray table = parse_text_table(text, path.string());
  const auto [rows, columns] = std::pair(table.shape[0], table.shape[1]);
  if (fits(rows, columns, size)) return columns_of(table, path, size);
  refuse_size(path,
              rows <= 1 || columns == 1 ? fmt::format("{} numbers", rows * columns)
                                        : fmt::format("{} rows of {} numbers", rows, columns),
              size);
}

bool is_numpy(const Path& path, std::string_view bytes) {
  return bytes.starts_with(npy_magic) || is_zip(bytes) || unpacked_extension_of(path) == ".npy";
}

/// A name such as .mat says little, so it counts only once the parser has failed.
template <class Parse>
auto unless_foreign(const Path& path, std::string_view bytes, const Parse& parse) {
  try {
    return parse();
  } catch (const InputError&) {
    refuse_foreign_format(path, bytes);
    throw;
  }
}

/// PETSc's examples store a system as the matrix, then b, then a guess.
MatrixFile system_of(PetscFile file, const Path& path) {
  if (file.matrices.size() != 1 || file.vectors.size() > 2) {
    throw InputError(fmt::format(
        "{} has {} matrices and {} vectors; a system is one matrix, which b and then a guess may follow",
        path.string(), file.matrices.size(), file.vectors.size()));
  }
  MatrixFile system = std::move(file.matrices[0]);
  for (const std::vector<double>& vector : file.vectors) {
    if (std::ssize(vector) != system.rows)
      refuse_size(path, fmt::format("a vector of {} values", vector.size()), system.rows);
  }
  file.vectors.resize(2);
  system.rhs = std::move(file.vectors[0]);
  system.initial_guess = std::move(file.vectors[1]);
  return system;
}

MatrixFile nonzeros_of(const NpyArray& dense, const Path& path) {
  if (dense.shape.size() != 2 || dense.shape[0] != dense.shape[1]) {
    throw InputError(
        fmt::format("{} has shape {}; the matrix must be square", path.string(), to_string(dense.shape)));
  }
  MatrixFile matrix{dense.shape[0], dense.shape[0], {}, {}, {}};
  require_all_finite(dense, path);
  for (Count n = 0; n < std::ssize(dense.values); ++n) {
    if (dense.values[n] != 0)
      matrix.entries.push_back(
          {static_cast<Index>(n / matrix.rows), static_cast<Index>(n % matrix.rows), dense.values[n]});
  }
  return matrix;
}

MatrixFile read_matrix_file(const Path& path) {
  const std::string bytes = read_file(path);
  if (is_petsc_binary(bytes)) return system_of(parse_petsc_binary(bytes, path.string()), path);
  if (bytes.starts_with(npy_magic)) return nonzeros_of(parse_npy(bytes, path.string()), path);
  if (!is_zip(bytes))
    return unless_foreign(path, bytes, [&] { return parse_matrix_market(bytes, path.string()); });
  const Npz archive = open_npz(path, bytes);
  return archive.has("format") ? parse_scipy_matrix(archive) : nonzeros_of(archive.main_array(), path);
}

}  // namespace

Shape shape_of(const Grid& grid) {
  return {grid.cells.counts.rend() - grid.dimensions, grid.cells.counts.rend()};
}

ArrayPart part_of_array(const CellBox& box, const Shape& shape) {
  const auto reversed = [&](const std::array<Index, 3>& at) {
    return Shape(at.rend() - std::ssize(shape), at.rend());
  };
  return {shape, reversed(box.lower), reversed(box.upper)};
}

FieldShape FieldShape::of_faces(Grid grid, int axis) {
  ++grid.cells.counts.at(axis);
  return {shape_of(grid), shape_of(grid), fmt::format("the faces normal to {} need", axis_names.at(axis))};
}

FieldShape FieldShape::of_wall(Grid grid, Side side) {
  grid.cells = side.layer_in(grid);
  Shape squeezed = shape_of(grid);
  squeezed.erase(squeezed.end() - 1 - side.axis);
  return {shape_of(grid), squeezed, fmt::format("the wall {} needs {} or", side.name(), to_string(squeezed))};
}

void FieldShape::require(const Shape& found, const Path& path) const {
  if (found == full || found == squeezed) return;
  throw InputError(fmt::format("{} has shape {}, but {} {}, with x last", path.string(), to_string(found),
                               needed_by, to_string(full)));
}

Shape rows_and_columns_of(const Shape& found, const Path& path, std::optional<Count> size) {
  Shape shape = found;
  std::erase(shape, 1);
  if (shape.size() == 1 && size == 1) shape.insert(shape.begin(), 1);
  const bool too_many_axes = shape.size() > 2;
  shape.resize(2, 1);
  if (too_many_axes || !fits(shape[0], shape[1], size)) refuse_size(path, "shape " + to_string(found), size);
  return shape;
}

void require_finite(double value, Count position, const Path& path) {
  if (!std::isfinite(value))
    throw InputError(fmt::format("{}: element {} (counting from 0) is not finite", path.string(), position));
}

Npz open_npz(const Path& path, std::string_view bytes) {
  return {bytes, path.string(), std::min(largest_data_file, room_for_a_file())};
}

SystemFile read_system(const Path& path) {
  MatrixFile file = read_matrix_file(path);
  if (file.rows != file.columns || file.rows == 0) {
    throw InputError(fmt::format("{} is {} x {}; the matrix must be square and not empty", path.string(),
                                 file.rows, file.columns));
  }
  // This check comes before anything is allocated for the rows that the header claims.
  if (std::ssize(file.entries) < file.rows) {
    throw InputError(fmt::format("{} has {} rows but only {} entries, so some rows are empty", path.string(),
                                 file.rows, file.entries.size()));
  }
  SparseMatrix matrix = file.to_sparse();
  if (!std::ranges::all_of(matrix.values, [](double value) { return std::isfinite(value); }))
    throw InputError(fmt::format("{} lists an entry several times, and their sum overflows", path.string()));
  return {std::move(matrix), std::move(file.rhs), std::move(file.initial_guess)};
}

NumberTable read_table(const Path& path, std::optional<Count> size) {
  const std::string bytes = read_file(path);
  if (is_petsc_binary(bytes)) return columns_of(parse_petsc_binary(bytes, path.string()), path, size);
  if (is_zip(bytes)) {
    const Npz archive = open_npz(path, bytes);
    return archive.has("format") ? columns_of(parse_scipy_matrix(archive), path, size)
                                 : columns_of(archive.main_array(), path, size);
  }
  if (is_numpy(path, bytes)) return columns_of(parse_npy(bytes, path.string()), path, size);
  return unless_foreign(path, bytes, [&] {
    if (unpacked_extension_of(path) == ".mtx" || bytes.starts_with("%%"))
      return columns_of(parse_matrix_market(bytes, path.string()), path, size);
    return read_text_vectors(bytes, path, size);
  });
}

std::vector<double> read_field(const Path& path, const FieldShape& shape) {
  if (unpacked_extension_of(path) == ".mtx") {
    const Count cells = size_of(shape.full);
    std::vector<double> values = read_vectors(path, cells);
    if (std::ssize(values) != cells)
      throw InputError(
          fmt::format("{} has {} columns, but a field is one", path.string(), std::ssize(values) / cells));
    return values;
  }
  const std::string bytes = read_file(path);
  if (!is_numpy(path, bytes)) refuse_foreign_format(path, bytes);
  NpyArray array = is_zip(bytes) ? open_npz(path, bytes).main_array() : parse_npy(bytes, path.string());
  shape.require(array.shape, path);
  return std::move(array.values);
}

NpyArray as_array(const Shape& shape, std::span<const double> values) {
  const Count size = size_of(shape);
  const Count columns = std::ssize(values) / size;
  return {columns == 1 ? shape : Shape{size, columns}, transposed(values, columns)};
}

void write_solution(const Path& path, const Shape& shape, std::span<const double> values) {
  const Count columns = std::ssize(values) / size_of(shape);
  write_file(path, [&](std::ostream& out) {
    if (extension_of(path) == ".mtx") {
      write_matrix_market(out, values, columns);
    } else if (columns == 1) {
      write_npy(out, shape, values);
    } else {
      const NpyArray array = as_array(shape, values);
      write_npy(out, array.shape, array.values);
    }
  });
}

}  // namespace graphsolve
