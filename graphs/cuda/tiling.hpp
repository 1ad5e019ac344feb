#pragma once

#include <array>
#include <cstdint>

#include "graphs/core/divisor.hpp"
#include "graphs/core/selection.hpp"

namespace graphsolve {

inline constexpr int block_threads = 256;
/// Launches are planned for this many on every card, so that sums do not depend on the card.
inline constexpr int hopper_multiprocessors = 132;
inline constexpr int max_reduction_blocks = 8192;
inline constexpr std::size_t reduction_bytes = 1 << 20;

inline constexpr int max_posting_blocks = 1024;
inline constexpr int max_posted_words = 20;

/// Where the blocks of a reduction leave their parts.
struct ReductionScratch {
  /// A small reduction posts each 32-bit word of each block's part here, beside a mark. All are zero between
  /// kernels.
  std::array<std::array<std::uint64_t, max_posting_blocks>, max_posted_words> mailboxes;
  alignas(16) std::array<unsigned char, reduction_bytes> parts;
  /// It counts the blocks that have finished, and the last one sets it back to zero.
  unsigned arrivals;
};

/// Threads cover a box by walking the array around it, and pass over what lies outside. So each warp's cells
/// begin on a cache line, wherever the box's rows do; stores that straddle lines take up to twice as long.
struct Sieve {
  std::array<Index, 3> lower;
  std::array<unsigned, 3> counts;
  Divisor row, plane;
  /// In three dimensions, a thread's place in a plane is `start` + x + `pitch`·y. Otherwise the pitch is zero.
  Index start, pitch;

  GS_HD bool holds(Index at, int axis) const {
    const auto beyond_first = static_cast<unsigned>(at - lower[axis]);
    return beyond_first < counts[axis];
  }
  GS_HD bool holds(Index index, const std::array<Index, 3>& cells) const {
    const Index rows = row.quotient(index);
    const Index z = plane.quotient(index);
    return holds(index - rows * cells[0], 0) && holds(rows - z * cells[1], 1) && holds(z, 2);
  }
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
  /// The range of the threads' coordinates. For a list they count its entries.
  std::array<Index, 3> first, end;
  bool selects;
  /// It is null unless the selection is a list.
  const Index* listed;
  Sieve sieve;
};

/// With `most_blocks` above zero, blocks take several tiles each. A run of several cells is a multiple of
/// `run_step`.
Tiling plan_tiling(const Extent& extent, int dimensions, Index most_blocks, const Selection& selection = {},
                   Index run_step = 1);

/// How a group kernel's items are cut into thread blocks.
struct GroupTiling {
  Index items_per_block;
  Index blocks;
};

GroupTiling plan_groups(Count items, int lanes, Index most_blocks);
/// Here the blocks take turns, and each group takes one item in a turn.
GroupTiling plan_turns(Count items, int lanes, Index most_blocks);

}  // namespace graphsolve
