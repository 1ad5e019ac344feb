#pragma once

#include "graphs/core/atomics.hpp"
#include "graphs/core/kernel.hpp"
#include "solver/preconditioners/split/joining.hpp"

// The kernels that group the finest level's cells. A cell that hangs on to another block costs iterations and
// saves little, so each block is split by itself.
namespace graphsolve {

/// Disjoint sets of a block's cells, in one register. A cell's label is the lowest cell of its set.
struct CellSets {
  BlockParts lowest{0x76543210};

  GS_HD void unite(Index one, Index other) {
    constexpr std::uint32_t each_cell = 0x11111111;
    const std::uint32_t low = std::min(lowest.of(one), lowest.of(other));
    const std::uint32_t high = std::max(lowest.of(one), lowest.of(other));
    const std::uint32_t differences = lowest.labels ^ (high * each_cell);
    lowest.labels -= (~(differences | differences >> 1U | differences >> 2U) & each_cell) * (high - low);
  }
};

/// Runs over the blocks, and leaves the number of each one's parts in `firsts`.
template <class T>
struct SplitBlocks : CountsParents {
  static constexpr const char* name = "split blocks";
  static constexpr int dimensions = 3;
  CellGraph<T> fine;
  Blocks blocks;

  GS_HD void operator()(const Cell& block, Tally& parents) const {
    std::array<T, block_cells> largest;
    GS_UNROLL
    for (int n = 0; n < block_cells; ++n) {
      const Cell cell = blocks.cell_of(block, n);
      largest[n] = blocks.is_inside(cell) ? largest_link(fine, cell) : 0;
    }
    CellSets sets;
    GS_UNROLL
    for (int n = 0; n < block_cells; ++n) {
      if (largest[n] == 0) continue;
      Joining<T, CellSets> joining(sets, n, largest[n], strong_share_of_cells, splits);
      GS_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const int next = n ^ 1 << axis;
        const T link =
            largest[next] != 0 ? fine.coefficients.face(blocks.cell_of(block, n), axis, next > n) : 0;
        if (link > 0) joining.consider(next, largest[next], link, 0, [] { return true; });
      }
      joining.finish();
    }
    BlockParts parts{0};
    std::uint32_t count = 0;
    GS_UNROLL
    for (int n = 0; n < block_cells; ++n) {
      const auto lowest = static_cast<int>(sets.lowest.of(n));
      std::uint32_t part = BlockParts::none;
      if (largest[n] != 0) part = lowest == n ? count++ : parts.of(lowest);
      parts.labels |= part << (4 * n);
    }
    blocks.parts[block.index] = parts;
    blocks.firsts[block.index] = static_cast<Index>(count);
    parents.add(count);
  }
};

/// Spells out for each cell what the linking kernels ask of it.
template <class T>
struct NumberCells {
  static constexpr const char* name = "number the cells' parents";
  static constexpr int dimensions = 3;
  CellGraph<T> fine;
  CellFamilies families;
  Index room;
  InnerLink<T>* inner_links;

  GS_HD void operator()(const Cell& cell) const {
    const Blocks& blocks = families.blocks;
    const BlockNodes nodes = blocks.nodes_of(blocks.around(cell));
    const int n = Blocks::number_of(cell);
    const Index parent = nodes.parent_of(n, room);
    const auto has_sibling = [&](int axis) { return nodes.parts.of(n ^ 1 << axis) == nodes.parts.of(n); };
    families.parents[cell.index] = parent;
    inner_links[cell.index] =
        parent == nowhere ? InnerLink<T>{0} : inner_link(fine, cell, [&](Index /*next*/, Seam seam) {
          return seam.rank() == 0 && has_sibling(seam.axis());
        });
    // Every part has a cell with no sibling below it.
    bool is_eldest = parent != nowhere;
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) is_eldest = is_eldest && ((n >> axis & 1) == 0 || !has_sibling(axis));
    if (is_eldest) {
      store_shared(families.corners[parent],
                   blocks.cells.cell_at({cell.at[0] & ~1, cell.at[1] & ~1, cell.at[2] & ~1}).index);
    }
  }
};

}  // namespace graphsolve
