#include "solver/study/io/array_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "graphsolve/errors.hpp"
#include "solver/study/io/line_reader.hpp"
#include "solver/study/io/matrix_market.hpp"

namespace graphsolve {
namespace {

[[noreturn]] void refuse_size(const Path& path, const std::string& found, std::optional<Count> size) {
  throw InputError(fmt::format("{} has {}, but columns{} are needed", path.string(), found,
                               size ? fmt::format(" of {0} values, in shape ({0},) or ({0}, k),", *size) : ""));
}

Count size_of(const Shape& shape) {
  return std::reduce(shape.begin(), shape.end(), Count{1}, std::multiplies());
}

bool fits(Count rows, Count columns, std::optional<Count> size) {
  return rows > 0 && columns > 0 && (!size || rows == *size || (rows == 1 && columns == *size));
}

std::vector<double> transposed(std::span<const double> values, Count rows) {
  const Count columns = std::ssize(values) / rows;
  std::vector<double> result(values.size());
  for (Count n = 0; n < std::ssize(values); ++n) result[n % columns * rows + n / columns] = values[n];
  return result;
}

std::vector<double> read_market_vectors(const std::string& text, const Path& path, std::optional<Count> size) {
  const MatrixMarket file = parse_matrix_market(text, path.string());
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
  return values;
}

std::vector<double> read_npy_vectors(const std::string& bytes, const Path& path, std::optional<Count> size) {
  NpyArray array = parse_npy(bytes, path.string());
  Shape shape = array.shape;
  std::erase(shape, 1);
  if (shape.size() == 1 && size == 1) shape.insert(shape.begin(), 1);
  const bool too_many_axes = shape.size() > 2;
  shape.resize(2, 1);
  if (too_many_axes || !fits(shape[0], shape[1], size))
    refuse_size(path, "shape " + to_string(array.shape), size);
  const auto bad = std::ranges::find_if(array.values, [](double value) { return !std::isfinite(value); });
  if (bad != array.values.end()) {
    throw InputError(fmt::format("{}: element {} (counting from 0) is not finite", path.string(),
                                 bad - array.values.begin()));
  }
  return transposed(array.values, shape[0]);
}

std::vector<double> read_text_vector(const std::string& text, const Path& path, std::optional<Count> size) {
  LineReader lines(text, path.string());
  std::vector<double> values;
  while (lines.next_data_line()) {
    values.push_back(lines.number("a value"));
    lines.expect_end_of_line("one number");
  }
  if (!fits(std::ssize(values), 1, size)) refuse_size(path, fmt::format("{} numbers", values.size()), size);
  return values;
}

}  // namespace

Shape shape_of(const Grid& grid) {
  return {grid.cells.counts.rend() - grid.dimensions, grid.cells.counts.rend()};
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

SystemFile read_system(const Path& path) {
  MatrixMarket file = parse_matrix_market(read_file(path), path.string());
  if (file.rows != file.columns || file.rows == 0) {
    throw InputError(fmt::format("{} is {} x {}; the matrix must be square and not empty", path.string(),
                                 file.rows, file.columns));
  }
  // Before anything is allocated for the rows that the header claims.
  if (std::ssize(file.entries) < file.rows) {
    throw InputError(fmt::format("{} has {} rows but only {} entries, so some rows are empty", path.string(),
                                 file.rows, file.entries.size()));
  }
  SparseMatrix matrix = file.to_sparse();
  if (!std::ranges::all_of(matrix.values, [](double value) { return std::isfinite(value); }))
    throw InputError(fmt::format("{} lists an entry several times, and their sum overflows", path.string()));
  return {std::move(matrix), std::move(file.rhs), std::move(file.initial_guess)};
}

std::vector<double> read_vectors(const Path& path, std::optional<Count> size) {
  const std::string bytes = read_file(path);
  if (unpacked_extension_of(path) == ".npy") return read_npy_vectors(bytes, path, size);
  if (unpacked_extension_of(path) == ".mtx" || bytes.starts_with("%%"))
    return read_market_vectors(bytes, path, size);
  return read_text_vector(bytes, path, size);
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
  NpyArray array = parse_npy(read_file(path), path.string());
  if (array.shape != shape.full && array.shape != shape.squeezed) {
    throw InputError(fmt::format("{} has shape {}, but {} {}, with x last", path.string(),
                                 to_string(array.shape), shape.needed_by, to_string(shape.full)));
  }
  return std::move(array.values);
}

void write_solution(const Path& path, const Shape& shape, std::span<const double> values) {
  const Count size = size_of(shape);
  const Count columns = std::ssize(values) / size;
  write_file(path, [&](std::ostream& out) {
    if (extension_of(path) == ".mtx") {
      write_matrix_market(out, values, columns);
    } else if (columns == 1) {
      write_npy(out, shape, values);
    } else {
      write_npy(out, {size, columns}, transposed(values, columns));
    }
  });
}

}  // namespace graphsolve
