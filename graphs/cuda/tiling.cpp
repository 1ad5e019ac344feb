#include "graphs/cuda/tiling.hpp"

#include <algorithm>
#include <bit>

#include "graphs/core/ceil_div.hpp"

namespace graphsolve {
namespace {

/// So many blocks run at once.
constexpr Index wave = 4 * hopper_multiprocessors;

Index threads_for(Count cells, Count most) {
  return static_cast<Index>(std::min(most, static_cast<Count>(std::bit_ceil(static_cast<std::size_t>(cells)))));
}

std::array<Index, 3> block_shape(const Extent& extent, int dimensions) {
  if (dimensions == 1) return {block_threads, 1, 1};
  // In 3D a squarer tile finds more of its neighbours in L1, and a narrower one may leave fewer warps idle.
  const Count width_in_3d = ceil_div(extent[0], 32) % 2 == 0 ? 64 : 32;
  const Index x = threads_for(extent[0], dimensions == 2 ? 128 : width_in_3d);
  const Index y = dimensions == 2 ? block_threads / x : threads_for(extent[1], block_threads / x);
  constexpr Index max_z = 64;  // CUDA's limit on blockDim.z
  const Index z = std::min(max_z, block_threads / (x * y));
  return {x, block_threads / (x * z), z};
}

/// Long runs amortise a thread's set-up and its share of a reduction, but the blocks should fill whole waves.
Index run_length(const Extent& extent, const std::array<Index, 3>& threads, int dimensions) {
  if (extent.cells() == 0) return 1;
  const Count wanted_run = dimensions == 1 ? 16 : 64;
  Count columns = 1;
  for (int axis = 0; axis < dimensions - 1; ++axis) columns *= ceil_div(extent[axis], threads.at(axis));
  const Count layers = ceil_div(extent[dimensions - 1], threads.at(dimensions - 1));
  const Count waves = ceil_div(columns * layers, wave * wanted_run);
  return static_cast<Index>(ceil_div(layers, std::max<Count>(1, waves * wave / columns)));
}

/// Sets where the threads of a box start, and returns their extent.
Extent cover_box(Tiling& tiling, const Selection& box, const Extent& extent, int dimensions) {
  const auto aligned = [](Count index) { return static_cast<Index>(index / 32 * 32); };
  const Count plane = extent[0] * extent[1];
  Sieve& sieve = tiling.sieve = {box.first, {}, Divisor::of(extent[0]), Divisor::of(plane), 0, 0};
  for (int axis = 0; axis < 3; ++axis) sieve.counts[axis] = static_cast<unsigned>(box.counts[axis]);
  if (box.counts.cells() == 0) return 0;
  const Count first = box.first[0] + extent[0] * box.first[1];
  const Count end = first + box.counts[0] + extent[0] * (box.counts[1] - 1);
  if (dimensions == 1) {
    tiling.first[0] = aligned(first + plane * box.first[2]);
    return end + plane * (box.first[2] + box.counts[2] - 1) - tiling.first[0];
  }
  tiling.first = box.first;
  if (dimensions == 2) return box.counts;
  // With a pitch close to the true one, a block still finds most neighbours among its own cells.
  const Count width = threads_for(extent[0], 64);
  sieve.start = aligned(first);
  sieve.pitch = static_cast<Index>((extent[0] + width / 2) / width * width);
  tiling.first = {0, 0, box.first[2]};
  return {sieve.pitch, ceil_div(end - sieve.start, sieve.pitch), box.counts[2]};
}

}  // namespace

Tiling plan_tiling(const Extent& extent, int dimensions, Index most_blocks, const Selection& selection,
                   Index run_step) {
  const bool is_list = selection.kind == Selection::Kind::list;
  if (is_list) dimensions = 1;
  Tiling tiling{};
  Extent shape = selection.shape_in(extent);
  if (selection.kind == Selection::Kind::box) shape = cover_box(tiling, selection, extent, dimensions);
  if (dimensions == 1) shape = shape.cells();
  tiling.threads = block_shape(shape, dimensions);
  tiling.run = is_list ? 1 : run_length(shape, tiling.threads, dimensions);
  if (tiling.run > 1) tiling.run = ceil_div(tiling.run, run_step) * run_step;
  tiling.selects = !selection.is_all();
  tiling.listed = selection.listed;

  tiling.tile_count = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const Count tile_cells = Count{tiling.threads[axis]} * (axis == dimensions - 1 ? tiling.run : 1);
    tiling.cells[axis] = static_cast<Index>(extent[axis]);

    tiling.end[axis] = tiling.first[axis] + static_cast<Index>(shape[axis]);
    tiling.tiles[axis] = static_cast<Index>(ceil_div(shape[axis], tile_cells));
    tiling.tile_count *= tiling.tiles[axis];
  }
  // A list's tiles are short, and a reduction's blocks cost more than those.
  if (is_list && most_blocks > 0) most_blocks = std::min(most_blocks, wave);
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

GroupTiling plan_turns(Count items, int lanes, Index most_blocks) {
  const Count groups = block_threads / lanes;
  const Count needed = std::max<Count>(1, ceil_div(items, groups));
  // A reduction's last block collects the parts of `block_threads` others in each trip to memory.
  const Count in_reduction =
      std::min(most_blocks, needed <= Count{4} * block_threads ? block_threads : 2 * block_threads);
  return {static_cast<Index>(groups),
          static_cast<Index>(std::min(needed, most_blocks > 0 ? in_reduction : Count{wave}))};
}

}  // namespace graphsolve
