#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "graphs/core/extent.hpp"

// Where the nodes and links of split multigrid lie in the finest grid.
namespace graphsolve {

/// Where a link crosses the finest grid: the axis, and how often 2 divides the position of the face. Halving an
/// axis again and again closes the seams of rank 0, 1, 2 and so on.
struct Seam {
  static constexpr int highest_rank = 31;
  std::uint8_t bits;

  GS_HD static Seam at_face(int axis, Index position) {
#ifdef __CUDA_ARCH__
    const int twos = __ffs(position) - 1;
#else
    const int twos = std::countr_zero(static_cast<std::uint32_t>(position));
#endif
    const int rank = position == 0 ? highest_rank : twos;
    return {static_cast<std::uint8_t>(rank << 2 | axis)};
  }
  GS_HD int axis() const { return bits & 3; }
  GS_HD int rank() const { return bits >> 2; }
};

/// The coordinates of a cell of the whole grid, packed into two words.
struct PackedCell {
  std::uint32_t low = 0, high = 0;

  GS_HD std::uint64_t bits() const { return std::uint64_t{high} << 32U | low; }
};

/// Where each coordinate's bits begin, and where the last one's end.
struct CellPacking {
  std::array<int, 4> shifts{};

  static CellPacking for_grid(const Extent& cells) {
    CellPacking packing;
    for (int axis = 0; axis < 3; ++axis)
      packing.shifts.at(axis + 1) =
          packing.shifts.at(axis) + static_cast<int>(std::bit_width(static_cast<std::uint64_t>(cells[axis])));
    return packing;
  }

  GS_HD PackedCell pack(const Cell& cell) const {
    std::uint64_t bits = 0;
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) bits |= static_cast<std::uint64_t>(cell.at[axis]) << shifts[axis];
    return {static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32U)};
  }

  /// Whether so many halvings of an axis leave no difference between two cells along it.
  GS_HD bool joins(PackedCell one, PackedCell other, int axis, int halvings) const {
    const std::uint64_t differences =
        (one.bits() ^ other.bits()) & ((std::uint64_t{1} << shifts[axis + 1]) - 1);
    return differences >> shifts[axis] >> halvings == 0;
  }
};

/// The box of finest cells that a node stands for.
struct NodeBox {
  /// Any cell of the box will do.
  PackedCell cell{};
  /// A byte for each axis: how often it has been halved. That differs from place to place, as the strong axes
  /// do.
  std::uint32_t depths = 0;

  GS_HD int depth(int axis) const { return static_cast<int>(depths >> (8 * axis) & 0xff); }
  GS_HD void deepen(int axis, int to) {
    if (to > depth(axis)) depths += static_cast<std::uint32_t>(to - depth(axis)) << (8 * axis);
  }
  /// Whether one more halving of either box closes the seam between them.
  GS_HD bool reaches(const NodeBox& other, Seam seam) const {
    return seam.rank() <= std::max(depth(seam.axis()), other.depth(seam.axis()));
  }
  /// Whether that halving makes them one box. A node that has joined a neighbour in another box has seams that
  /// are reached on both sides, and would otherwise chain box to box.
  GS_HD bool merges_with(const NodeBox& other, const CellPacking& packing) const {
    bool is_one = true;
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int halvings = std::max(depth(axis), other.depth(axis)) + 1;
      is_one = is_one && packing.joins(cell, other.cell, axis, halvings);
    }
    return is_one;
  }
};

}  // namespace graphsolve
