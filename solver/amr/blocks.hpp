#pragma once

#include <cstdint>

#include "solver/operators/grid/grid.hpp"

// The mesh as kernels see it. A block of 8 cells along each axis lives in a slot, and a vector has a value for
// every cell of every slot. Root blocks come first, in grid order; the children of a block follow each other.
namespace graphsolve {

inline constexpr int block_width_bits = 3;
inline constexpr Index block_width = 1 << block_width_bits;
inline constexpr int deepest_level = 20;
inline constexpr Index no_block = -1;

/// What lies across a block's side.
enum class Across : std::uint8_t {
  wall,
  leaf,     ///< a leaf of the same level
  covered,  ///< a block of the same level that has children
  coarser,  ///< a leaf of the level above
};

enum class BlockAction : std::int32_t { keep, split, merge };

struct Block {
  /// The level of a free slot is −1.
  Index level = -1;
  /// The position counts blocks of this level.
  std::array<Index, 3> at{};
  Index parent = no_block;
  Index first_child = no_block;
  /// The number of the regrid that made it.
  Index generation = 0;
  BlockAction action = BlockAction::keep;
  /// Side::number() indexes both arrays.
  std::array<Index, 6> neighbours{};
  std::array<Across, 6> across{};

  GS_HD bool is_free() const { return level < 0; }
  GS_HD bool is_covered() const { return first_child != no_block; }
  GS_HD bool is_leaf() const { return !is_free() && !is_covered(); }
};

/// Cells are named by their index in a vector: the slot, then three bits each for z, y and x.
struct BlockMesh {
  Block* blocks = nullptr;
  Grid root;
  std::array<bool, 3> periodic{};

  GS_HD int dimensions() const { return root.dimensions; }
  GS_HD int slot_shift() const { return block_width_bits * dimensions(); }
  GS_HD Index block_cells() const { return 1 << slot_shift(); }
  GS_HD Index family_size() const { return 1 << dimensions(); }
  GS_HD Index root_blocks(int axis) const {
    return axis < dimensions() ? static_cast<Index>(root.cells[axis] / block_width) : 1;
  }
  GS_HD Index root_slots() const { return root_blocks(0) * root_blocks(1) * root_blocks(2); }
  GS_HD double spacing(int axis, Index level) const { return root.spacing(axis) / (1 << level); }

  GS_HD Index slot_of(Index cell) const { return cell >> slot_shift(); }
  GS_HD const Block& block_of(Index cell) const { return blocks[slot_of(cell)]; }
  GS_HD Index in_block(Index cell) const { return cell & (block_cells() - 1); }
  GS_HD Index cell_in(Index slot, Index in_block) const { return slot << slot_shift() | in_block; }

  GS_HD static Index stride(int axis) { return 1 << (block_width_bits * axis); }
  /// The cell's coordinate within its block.
  GS_HD static Index position(Index cell, int axis) {
    return cell >> (block_width_bits * axis) & (block_width - 1);
  }
  GS_HD static bool is_at_edge(Index cell, Side side) {
    return position(cell, side.axis) == (side.upper ? block_width - 1 : 0);
  }
  /// Inside a block, every face leads to a cell like this one.
  GS_HD Across across(Index cell, Side side) const {
    const Block& block = block_of(cell);
    if (is_at_edge(cell, side)) return block.across[side.number()];
    return block.is_covered() ? Across::covered : Across::leaf;
  }

  /// The cell across a face that is not a wall: of the same level if there is one, else the coarser.
  GS_HD Index neighbour(Index cell, Side side) const {
    if (!is_at_edge(cell, side)) return cell + (side.upper ? stride(side.axis) : -stride(side.axis));
    const Block& block = block_of(cell);
    const Index twin = block.across[side.number()] == Across::coarser ? parent_cell(cell) : cell;
    return cell_in(block.neighbours[side.number()], in_block(twin) ^ (block_width - 1) * stride(side.axis));
  }

  GS_HD Index parent_cell(Index cell) const {
    const Block& block = block_of(cell);
    Index in_parent = 0;
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < dimensions())
        in_parent += ((block.at[axis] & 1) * block_width + position(cell, axis)) / 2 * stride(axis);
    }
    return cell_in(block.parent, in_parent);
  }

  /// The child in the lowest corner of a covered cell.
  GS_HD Index first_child_cell(Index cell) const {
    Index slot = block_of(cell).first_child;
    Index in_child = 0;
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= dimensions()) continue;
      const Index fine = 2 * position(cell, axis);
      slot += fine / block_width << axis;
      in_child += fine % block_width * stride(axis);
    }
    return cell_in(slot, in_child);
  }

  /// The step from the first of a cell's children to another. Bit a of `corner` is set for the upper half of
  /// axis a.
  GS_HD static Index corner_offset(Index corner) {
    return (corner & 1) * stride(0) + (corner >> 1 & 1) * stride(1) + (corner >> 2) * stride(2);
  }

  template <class Value>
  GS_HD double mean_of_children(Index cell, const Value& value) const {
    const Index first = first_child_cell(cell);
    double sum = 0;
    GS_ROLLED
    for (Index corner = 0; corner < family_size(); ++corner) sum += value(first + corner_offset(corner));
    return sum / family_size();
  }

  /// Visits those children of a covered cell that touch one of its faces.
  template <class Visit>
  GS_HD void for_each_child_on(Index cell, Side side, const Visit& visit) const {
    for_each_sibling_on(first_child_cell(cell) + (side.upper ? stride(side.axis) : 0), side.axis, visit);
  }

  /// Visits a cell, and those of its siblings that are level with it along an axis.
  template <class Visit>
  GS_HD void for_each_sibling_on(Index cell, int axis, const Visit& visit) const {
    const Index first = cell & ~corner_offset((family_size() - 1) ^ 1 << axis);
    GS_ROLLED
    for (Index n = 0; n < family_size() / 2; ++n)
      visit(first + (n & 1) * stride(axis == 0 ? 1 : 0) + (n >> 1) * stride(axis == 2 ? 1 : 2));
  }

  GS_HD SpaceTime centre(Index cell, double t) const {
    const Block& block = block_of(cell);
    SpaceTime point{0, 0, 0, t};
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < dimensions())
        point[axis] = root.lower[axis] + (in_level(block, cell, axis) + 0.5) * spacing(axis, block.level);
    }
    return point;
  }
  /// The cell must lie beside that wall.
  GS_HD SpaceTime wall_centre(Index cell, Side side, double t) const {
    SpaceTime point = centre(cell, t);
    point[side.axis] = side.upper ? root.upper[side.axis] : root.lower[side.axis];
    return point;
  }

  /// The index in the root grid of the cell that holds this one.
  GS_HD Index root_index(Index cell) const {
    const Block& block = block_of(cell);
    Index index = 0;
    GS_UNROLL
    for (int axis = 2; axis >= 0; --axis) {
      if (axis < dimensions())
        index = index * static_cast<Index>(root.cells[axis]) + (in_level(block, cell, axis) >> block.level);
    }
    return index;
  }
  /// The inverse of `root_index`, from coordinates in the root grid.
  GS_HD Index root_cell(const std::array<Index, 3>& at) const {
    const Index slot =
        at[0] / block_width + root_blocks(0) * (at[1] / block_width + root_blocks(1) * (at[2] / block_width));
    return cell_in(slot,
                   at[0] % block_width + at[1] % block_width * stride(1) + at[2] % block_width * stride(2));
  }

  template <class Visit>
  GS_HD void for_each_side(const Visit& visit) const {
    GS_UNROLL
    for (int number = 0; number < 6; ++number) {
      if (number / 2 < dimensions()) visit(Side{number / 2, number % 2 != 0});
    }
  }

 private:
  GS_HD static Index in_level(const Block& block, Index cell, int axis) {
    return block.at[axis] * block_width + position(cell, axis);
  }
};

/// The blocks of one level, covered or not, for kernels that run over their cells.
struct LevelBlocks {
  const Index* slots = nullptr;
  Index count = 0;
  int slot_shift = 0;

  Extent extent() const { return Count{count} << slot_shift; }
  GS_HD Index cell(const Cell& position) const {
    return slots[position.index >> slot_shift] << slot_shift | (position.index & ((1 << slot_shift) - 1));
  }
};

}  // namespace graphsolve
