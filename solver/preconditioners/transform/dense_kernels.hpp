#pragma once

#include "solver/preconditioners/transform/ports.hpp"

// The stages that multiply lines by a dense matrix.
namespace graphsolve {

/// Multiplies a stretch of every line by a square matrix. It runs on the CPU; a GPU hands it to cuBLAS.
template <class T>
struct LineProduct {
  static constexpr const char* name = "product with eigenvectors";
  Lines lines;
  Index first, size;
  /// The entries lie by columns.
  const T* matrix;
  const T* from;
  T* to;
};

/// Replaces each cell and its mirror image by their sum and difference. That is also the way back.
template <class T>
struct FoldLines : Ports<T> {
  static constexpr const char* name = "even and odd halves";
  static constexpr int batch = 2;
  Lines lines;

  struct Values {
    std::array<Index, 2> places;
    std::array<T, 2> values;
    std::array<double, 2> olds;
  };

  Count pairs() const { return Count{lines.count} * ((lines.length + 1) / 2); }

  GS_HD Values read(const Cell& pair) const {
    const auto at = cell_from_index(pair.index, lines.stride, (lines.length + 1) / 2).at;
    const Index start = at[0] + at[2] * lines.stride * lines.length;
    const Index low = start + at[1] * lines.stride;
    const Index high = start + (lines.length - 1 - at[1]) * lines.stride;
    return {{low, high}, {this->in[low], this->in[high]}, {this->out.before(low), this->out.before(high)}};
  }
  GS_HD void operator()(const Cell& /*pair*/, const Values& two) const {
    const bool is_middle = two.places[0] == two.places[1];
    this->out.store(two.places[0], is_middle ? two.values[0] : two.values[0] + two.values[1], two.olds[0]);
    if (!is_middle) this->out.store(two.places[1], two.values[0] - two.values[1], two.olds[1]);
  }
};

/// The product for short lines on the FP64 tensor cores, in place. A thread block takes a tile of lines, and
/// each of its warps some rows of the matrix.
struct TensorTiles {
  static constexpr const char* name = "product with eigenvectors";
  static constexpr bool device_only = true;
  static constexpr Index most_cells = 256;
  static constexpr Index tile_lines = 32;
  /// The shape of the part of the matrix that one instruction takes.
  static constexpr Index warp_rows = 16, depth = 4;
  Lines lines;
  /// The matrix is padded with zeros, and in the order of `place`.
  const double* matrix;
  Ports<double> ports;

  GS_HD static Index padded(Index cells) { return ceil_div(cells, warp_rows) * warp_rows; }
  /// Each lane finds its two entries side by side.
  static Index place(Index cells, Index row, Index column) {
    const Index part = row / warp_rows * (padded(cells) / depth) + column / depth;
    return part * warp_rows * depth + 2 * (row % 8 * depth + column % depth) + row % warp_rows / 8;
  }
};

}  // namespace graphsolve
