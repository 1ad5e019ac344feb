#include "solver/study/io/scipy_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "graphs/core/extent.hpp"
#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

class Parser {
 public:
  explicit Parser(const Npz& archive) : archive_(archive), data_(archive.array("data")) {}

  MatrixFile parse() {
    const std::vector<Count> shape = archive_.integers("shape", 0, max_kernel_cells);
    if (shape.size() != 2) archive_.refuse(fmt::format("its shape is {}, not a matrix's", to_string(shape)));
    matrix_.rows = shape[0];
    matrix_.columns = shape[1];
    matrix_.entries.reserve(data_.values.size());
    const std::string layout = archive_.text("format");
    if (layout == "csr" || layout == "csc") {
      require_data_axes(1);
      read_compressed(1, 1, layout == "csc");
    } else if (layout == "bsr") {
      require_data_axes(3);
      read_compressed(data_.shape[1], data_.shape[2], false);
    } else if (layout == "coo") {
      read_coordinates();
    } else if (layout == "dia") {
      read_diagonals();
    } else {
      archive_.refuse(fmt::format("its layout is {}; csr, csc, coo, bsr and dia are known", in_quotes(layout)));
    }
    return std::move(matrix_);
  }

 private:
  void require_data_axes(std::size_t axes) const {
    if (data_.shape.size() != axes)
      archive_.refuse(
          fmt::format("its 'data' has shape {}, which does not suit its layout", to_string(data_.shape)));
  }

  /// Reads an array that has one index for each item of the data.
  std::vector<Count> indices(const std::string& name, Count lowest, Count highest) const {
    std::vector<Count> found = archive_.integers(name, lowest, highest);
    if (std::ssize(found) != data_.shape[0]) {
      archive_.refuse(
          fmt::format("its '{}' has {} elements, but its 'data' has {}", name, found.size(), data_.shape[0]));
    }
    return found;
  }

  void add(Count row, Count column, double value) {
    if (!std::isfinite(value))
      archive_.refuse(fmt::format("entry ({}, {}), counting from 0, is not finite", row, column));
    matrix_.entries.push_back({static_cast<Index>(row), static_cast<Index>(column), value});
  }

  /// Each item is a block of this size. The lines are rows of blocks, or else columns.
  void read_compressed(Count height, Count width, bool by_columns) {
    if (height == 0 || width == 0 || matrix_.rows % height != 0 || matrix_.columns % width != 0)
      archive_.refuse(fmt::format("its blocks of {} x {} do not fill its shape", height, width));
    const Count lines = by_columns ? matrix_.columns : matrix_.rows / height;
    const std::vector<Count> across =
        indices("indices", 0, (by_columns ? matrix_.rows : matrix_.columns / width) - 1);
    const std::vector<Count> starts = archive_.integers("indptr", 0, data_.shape[0]);
    if (std::ssize(starts) != lines + 1 || starts[0] != 0 || !std::ranges::is_sorted(starts))
      archive_.refuse(fmt::format("its 'indptr' must have {} elements that rise from 0", lines + 1));
    for (Count line = 0; line < lines; ++line) {
      for (Count item = starts[line]; item < starts[line + 1]; ++item) {
        const Count row = by_columns ? across[item] : line * height;
        const Count column = by_columns ? line : across[item] * width;
        for (Count n = 0; n < height * width; ++n)
          add(row + n / width, column + n % width, data_.values[item * height * width + n]);
      }
    }
  }

  void read_coordinates() {
    require_data_axes(1);
    const std::vector<Count> rows = indices("row", 0, matrix_.rows - 1);
    const std::vector<Count> columns = indices("col", 0, matrix_.columns - 1);
    for (std::size_t n = 0; n < rows.size(); ++n) add(rows[n], columns[n], data_.values[n]);
  }

  /// The data have a value for every column of a diagonal, even beyond the matrix, and zeros stand for gaps.
  void read_diagonals() {
    require_data_axes(2);
    const std::vector<Count> offsets = indices("offsets", -max_kernel_cells, max_kernel_cells);
    const Count length = data_.shape[1];
    for (Count n = 0; n < std::ssize(data_.values); ++n) {
      const Count column = n % length;
      const Count row = column - offsets[n / length];
      if (row >= 0 && row < matrix_.rows && column < matrix_.columns && data_.values[n] != 0)
        add(row, column, data_.values[n]);
    }
  }

  const Npz& archive_;
  NpyArray data_;
  MatrixFile matrix_;
};

}  // namespace

MatrixFile parse_scipy_matrix(const Npz& archive) { return Parser(archive).parse(); }

}  // namespace graphsolve
