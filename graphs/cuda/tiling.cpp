#include "graphs/cuda/tiling.hpp"

#include <algorithm>
#include <bit>

namespace graphsolve {
namespace {

Count ceil_div(Count a, Count b) { return (a + b - 1) / b; }

Index threads_for(Count cells, Count most) {
  return static_cast<Index>(std::min(most, static_cast<Count>(std::bit_ceil(static_cast<std::size_t>(cells)))));
}

std::array<Index, 3> block_shape(const Extent& extent, int dimensions) {
  if (dimensions == 1) return {block_threads, 1, 1};
  // In 3D a squarer tile finds more of its neighbours in L1.
  const Index x = threads_for(extent[0], dimensions == 2 ? 128 : 64);
  const Index y = dimensions == 2 ? block_threads / x : threads_for(extent[1], block_threads / x);
  constexpr Index max_z = 64;  // CUDA's limit on blockDim.z
  const Index z = std::min(max_z, block_threads / (x * y));
  return {x, block_threads / (x * z), z};
}

/// Long runs amortise a thread's set-up and its share of a reduction, but small extents need many blocks.
Index run_length(Count cells, int dimensions) {
  constexpr Count wanted_blocks = 512;
  const Count longest_run = dimensions == 1 ? 16 : 64;
  const Count run = std::clamp<Count>(cells / (wanted_blocks * block_threads), 1, longest_run);
  return static_cast<Index>(std::bit_floor(static_cast<std::size_t>(run)));
}

}  // namespace

Tiling plan_tiling(const Extent& extent, int dimensions, Index most_blocks) {
  const Extent shape = dimensions == 1 ? Extent(extent.cells()) : extent;
  Tiling tiling{};
  tiling.threads = block_shape(shape, dimensions);
  tiling.run = run_length(shape.cells(), dimensions);
  tiling.tile_count = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const Count tile_cells = Count{tiling.threads[axis]} * (axis == dimensions - 1 ? tiling.run : 1);
    tiling.cells[axis] = static_cast<Index>(shape[axis]);
    tiling.tiles[axis] = static_cast<Index>(ceil_div(shape[axis], tile_cells));
    tiling.tile_count *= tiling.tiles[axis];
  }
  // An empty extent still launches a block: leaving the node out would change the graph's topology.
  tiling.blocks = std::max(1, most_blocks > 0 ? std::min(tiling.tile_count, most_blocks) : tiling.tile_count);
  return tiling;
}

GroupTiling plan_groups(Count items, int lanes, Index most_blocks) {
  constexpr Count wanted_blocks = 4096;
  constexpr Count longest_run = 8;
  const Count groups = block_threads / lanes;
  Count run = std::clamp<Count>(items / (wanted_blocks * groups), 1, longest_run);
  if (most_blocks > 0)
    run = std::max(run, ceil_div(items, std::min<Count>(most_blocks, wanted_blocks / 2) * groups));
  return {static_cast<Index>(run * groups),
          static_cast<Index>(std::max<Count>(1, ceil_div(items, run * groups)))};
}

}  // namespace graphsolve
