#pragma once

#include <array>

#include "graphs/core/extent.hpp"

namespace graphsolve {

inline constexpr int block_threads = 256;
inline constexpr int max_reduction_blocks = 8192;
inline constexpr std::size_t reduction_bytes = 1 << 20;

/// Where the blocks of a reduction leave their parts.
struct ReductionScratch {
  alignas(16) std::array<unsigned char, reduction_bytes> parts;
  /// Blocks that have finished; the last one sets it back to zero.
  unsigned arrivals;
};

/// How a cell kernel's extent is cut into thread blocks. Each thread marches through `run` cells along the
/// last axis. It depends on the extent alone, so sums come out the same in every mode and on every card.
struct Tiling {
  std::array<Index, 3> cells;
  std::array<Index, 3> threads;
  std::array<Index, 3> tiles;
  Index run;
  Index tile_count;
  Index blocks;
};

/// With `most_blocks` above zero, blocks take several tiles each.
Tiling plan_tiling(const Extent& extent, int dimensions, Index most_blocks);

/// The same for a group kernel.
struct GroupTiling {
  Index items_per_block;
  Index blocks;
};

GroupTiling plan_groups(Count items, int lanes, Index most_blocks);

}  // namespace graphsolve
