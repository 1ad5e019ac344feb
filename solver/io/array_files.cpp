#include "solver/io/array_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "graphsolve/errors.hpp"
#include "solver/io/line_reader.hpp"
#include "solver/io/matrix_market.hpp"

namespace graphsolve {
namespace {

[[noreturn]] void refuse_size(const Path& path, const std::string& found, Count size) {
  throw InputError(fmt::format("{} has {}, but one vector of {} values is needed", path.string(), found, size));
}

std::vector<double> read_market_vector(const std::string& text, const Path& path, Count size) {
  const MatrixMarket file = parse_matrix_market(text, path.string());
  if (file.rows * file.columns != size || (file.rows != 1 && file.columns != 1)) {
    refuse_size(path, fmt::format("size {} x {}", file.rows, file.columns), size);
  }
  std::vector<double> values(size, 0);
  for (const MatrixEntry& entry : file.entries) values[entry.row + entry.column] += entry.value;
  return values;
}

std::vector<double> read_npy_vector(const std::string& bytes, const Path& path, Count size) {
  NpyArray array = parse_npy(bytes, path.string());
  if (std::ssize(array.values) != size || (size != 1 && std::ranges::count(array.shape, size) == 0)) {
    refuse_size(path, "shape " + to_string(array.shape), size);
  }
  const auto bad = std::ranges::find_if(array.values, [](double value) { return !std::isfinite(value); });
  if (bad != array.values.end()) {
    throw InputError(fmt::format("{}: element {} (counting from 0) is not finite", path.string(),
                                 bad - array.values.begin()));
  }
  return std::move(array.values);
}

std::vector<double> read_text_vector(const std::string& text, const Path& path, Count size) {
  LineReader lines(text, path.string());
  std::vector<double> values;
  while (lines.next_data_line()) {
    values.push_back(lines.number("a value"));
    lines.expect_end_of_line("one number");
  }
  if (std::ssize(values) != size) refuse_size(path, fmt::format("{} numbers", values.size()), size);
  return values;
}

}  // namespace

Shape shape_of(const Grid& grid) {
  return {grid.cells.counts.rend() - grid.dimensions, grid.cells.counts.rend()};
}

SparseMatrix read_system_matrix(const Path& path) {
  const MatrixMarket file = parse_matrix_market(read_file(path), path.string());
  if (file.rows != file.columns || file.rows == 0) {
    throw InputError(fmt::format("{} is {} x {}; the matrix must be square and not empty", path.string(),
                                 file.rows, file.columns));
  }
  // Before anything is allocated for the rows that the header claims.
  if (std::ssize(file.entries) < file.rows) {
    throw InputError(fmt::format("{} has {} rows but only {} entries, so some rows are empty", path.string(),
                                 file.rows, file.entries.size()));
  }
  return file.to_sparse();
}

std::vector<double> read_vector(const Path& path, Count size) {
  const std::string bytes = read_file(path);
  if (extension_of(path) == ".npy") return read_npy_vector(bytes, path, size);
  if (extension_of(path) == ".mtx" || bytes.starts_with("%%")) return read_market_vector(bytes, path, size);
  return read_text_vector(bytes, path, size);
}

std::vector<double> read_field(const Path& path, const Grid& grid) {
  if (extension_of(path) == ".mtx") return read_vector(path, grid.cells.cells());
  NpyArray array = parse_npy(read_file(path), path.string());
  if (array.shape != shape_of(grid)) {
    throw InputError(fmt::format("{} has shape {}, but the grid needs {}, with x last", path.string(),
                                 to_string(array.shape), to_string(shape_of(grid))));
  }
  return std::move(array.values);
}

void write_solution(const Path& path, const Shape& shape, std::span<const double> values) {
  write_file(path, [&](std::ostream& out) {
    if (extension_of(path) == ".mtx") {
      write_matrix_market(out, values);
    } else {
      write_npy(out, shape, values);
    }
  });
}

}  // namespace graphsolve
