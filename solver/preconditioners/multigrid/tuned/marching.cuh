#pragma once

#include "graphs/cuda/launch.cuh"
#include "solver/preconditioners/multigrid/tuned/columns.hpp"

// One thread's view of a level while it marches: where its patches are, and the values around them.
namespace graphsolve::detail {

/// The values of one patch, with x varying fastest.
template <int D, int Width = patch_width>
using PatchValues = std::array<float, patch_cells(D, Width)>;

template <int D, int Width = patch_width, class Value>
__device__ __forceinline__ PatchValues<D, Width> make_patch(const Value& value) {
  PatchValues<D, Width> patch;
#pragma unroll
  for (int n = 0; n < patch_cells(D, Width); ++n) patch[n] = value(n);
  return patch;
}

/// Whether cell n of a patch has no neighbour in the patch on that side.
template <int D, int Width = patch_width>
__device__ constexpr bool is_on_edge(int n, int axis, bool upper) {
  if (axis == D - 1) return true;
  return axis == 0 ? n % Width == (upper ? Width - 1 : 0) : n / Width == (upper ? 1 : 0);
}

/// A patch in one layer.
template <int D>
struct Place {
  Cell corner;
  std::array<std::array<bool, 2>, D> is_at_wall;
  /// The layer lies below a wall, and repeats the first.
  bool is_below_wall;
};

/// One thread's patches in a box. Beyond a wall it repeats those at the wall, whose coupling to them is zero.
template <int D, int Width = patch_width>
class Column {
 public:
  /// The column is in the box, and not in its halo.
  bool is_owned = true;
  Index first_layer, end_layer;
  /// The threads on each side. They wrap round, as a box that spans a periodic axis must.
  std::array<std::array<Index, 2>, D - 1> beside;

  __device__ Column(const Lattice& lattice, const Columns& columns, Index box_number) : lattice_(lattice) {
    const Cell box = cell_from_index(box_number, columns.across[0].boxes, columns.across[1].boxes);
    const Index pitch = columns.across[0].threads();
    const Index used = columns.threads();
    const auto own_rank = static_cast<Index>(threadIdx.x);
    const Index rank = std::min(own_rank, used - 1);
    is_owned = own_rank < used;
    std::array<Index, 3> at{};
#pragma unroll
    for (int a = 0; a < D - 1; ++a) {
      const Columns::Across& cut = columns.across[a];
      const Index thread = a == 0 ? rank % pitch : rank / pitch;
      const Index patch = box.at[a] * cut.box + thread - cut.halo + cut.at_wall;
      const Index first_owned = cut.halo - (box.at[a] == 0 ? cut.at_wall : 0);
      const Index end_owned = cut.halo + cut.box + (box.at[a] == cut.boxes - 1 ? cut.at_wall : 0);
      is_owned = is_owned && thread >= first_owned && thread < end_owned && patch < cut.patches;
      const Index own = lattice_.inside(patch, cut.patches, a);
      at[a] = own * (a == 0 ? Width : patch_height(D));
      foot_.is_at_wall[a] = walls_at(own, cut.patches, a);
      const Index step = a == 0 ? 1 : pitch;
      const Index last = cut.threads() - 1;
      beside[a] = {rank + (thread == 0 ? last : -1) * step, rank + (thread == last ? -last : 1) * step};
    }
    foot_.corner = lattice.cell_at(at);
    first_layer = box.at[2] * columns.box_layers;
    end_layer = std::min(first_layer + columns.box_layers, lattice.cells[D - 1]);
  }

  __device__ Place<D> in(Index layer) const {
    const Index layers = lattice_.cells[D - 1];
    Place<D> place = foot_;
    place.is_below_wall = layer < 0 && !lattice_.wraps(D - 1);
    layer = place.corner.at[D - 1] = lattice_.inside(layer, layers, D - 1);
    place.corner.index += layer * lattice_.stride(D - 1);
    place.is_at_wall[D - 1] = walls_at(layer, layers, D - 1);
    return place;
  }

 private:
  __device__ std::array<bool, 2> walls_at(Index at, Index count, int axis) const {
    return {at == 0 && !lattice_.wraps(axis), at == count - 1 && !lattice_.wraps(axis)};
  }

  const Lattice& lattice_;
  Place<D> foot_{};
};

/// Three layers of a column: neighbours along the march stay in registers, and the others pass through shared
/// memory.
template <int D, int Threads, int Width = patch_width>
struct Window {
  using Shared = std::array<std::array<float, Threads>, std::tuple_size_v<PatchValues<D, Width>>>;
  Shared& shared;
  PatchValues<D, Width> below{}, centre{}, above{};

  /// Every thread of the block must call this, because it waits for them all.
  __device__ void move_up(const PatchValues<D, Width>& next) {
    below = centre;
    centre = above;
    above = next;
#pragma unroll
    for (int n = 0; n < patch_cells(D, Width); ++n) {
      if (D == 3 || is_on_edge<D, Width>(n, 0, false) || is_on_edge<D, Width>(n, 0, true))
        shared[n][threadIdx.x] = centre[n];
    }
    __syncthreads();
  }

  __device__ auto around(const Column<D, Width>& column, int n) const {
    return [this, &column, n](int axis, bool upper) {
      if (axis == D - 1) return upper ? above[n] : below[n];
      const int step = (upper ? 1 : -1) * (axis == 0 ? 1 : Width);
      if (!is_on_edge<D, Width>(n, axis, upper)) return centre[n + step];
      return shared[n - step * (axis == 0 ? Width - 1 : 1)][column.beside[axis][upper ? 1 : 0]];
    };
  }
};

/// The entry was compiled for `resident` blocks of so many threads on a multiprocessor.
template <class Leg>
void launch_marching(void (*entry)(Leg, Columns, const Flag*, ReductionScratch*), const Leg& leg,
                     const Lattice& lattice, Index width, int threads, int resident,
                     const DeviceLaunch& launch) {
  // A small level waits for latency, which is shortest with one warp for each scheduler.
  constexpr Count largest_small_level = 1 << 18;
  const int most_threads = lattice.extent().cells() <= largest_small_level ? 4 * warp_threads : threads;
  const Columns columns = plan_columns(lattice, Leg::dimensions, most_threads,
                                       hopper_multiprocessors * resident * threads / most_threads, width);
  const Index warps = (columns.threads() - 1) / warp_threads + 1;
  launch_entry(entry, Leg::name, std::min(columns.box_count, max_reduction_blocks), warps * warp_threads,
               launch, leg, columns, launch.guard, static_cast<ReductionScratch*>(launch.reduction_scratch));
}

}  // namespace graphsolve::detail
