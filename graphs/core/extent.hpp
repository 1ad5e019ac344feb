#pragma once

#include <array>
#include <limits>

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// Leaves room for a thread block to step past the last cell without overflow.
inline constexpr Count max_kernel_cells = std::numeric_limits<Index>::max() - (1 << 20);

/// Cell counts along x, y and z; x varies fastest in memory.
struct Extent {
  std::array<Count, 3> counts{1, 1, 1};

  Extent() = default;
  GS_HD constexpr Extent(Count nx, Count ny = 1, Count nz = 1) : counts{nx, ny, nz} {}

  GS_HD Count operator[](int axis) const { return counts[axis]; }
  GS_HD Count cells() const { return counts[0] * counts[1] * counts[2]; }
  bool operator==(const Extent&) const = default;
};

/// One point of a kernel's extent.
struct Cell {
  std::array<Index, 3> at;
  Index index;
  /// Bit a promises that the cell is neither first nor one of the last two along axis a. Executors pass it
  /// as a constant, so that a stencil's edge tests compile away in the inner loop.
  unsigned inner_axes = 0;
  /// Bit a promises only that it is not the last, as an inner cell's neighbours are not.
  unsigned near_inner_axes = 0;

  GS_HD bool is_inner(int axis) const { return ((inner_axes >> axis) & 1U) != 0; }
  GS_HD bool may_be_last(int axis) const { return (((inner_axes | near_inner_axes) >> axis) & 1U) == 0; }
};

GS_HD Cell cell_from_index(Index index, Index nx, Index ny) {
  const Index row = index / nx;
  const Index plane = row / ny;
  return {{index - row * nx, row - plane * ny, plane}, index};
}

}  // namespace graphsolve
