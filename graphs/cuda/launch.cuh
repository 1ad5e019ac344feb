#pragma once

#include <cuda_runtime.h>

#include <algorithm>

#include "graphs/core/kernel.hpp"
#include "graphs/cuda/device_group.cuh"
#include "graphs/cuda/handles.hpp"
#include "graphs/cuda/reproducible_reduce.cuh"

/// Gives a kernel type its device entry. Use it once per type, in a .cu file, inside namespace graphsolve.
#define GS_DEVICE_KERNEL(...) \
  template void launch_on_device<__VA_ARGS__>(const void*, const Extent&, const DeviceLaunch&)

/// This does so for a kernel with a device version of its own, which `detail::launcher(kernel, launch)` starts.
#define GS_TUNED_KERNEL(launcher, ...)                                                                   \
  template <>                                                                                            \
  void launch_on_device<__VA_ARGS__>(const void* arguments, const Extent&, const DeviceLaunch& launch) { \
    detail::launcher(*static_cast<const __VA_ARGS__*>(arguments), launch);                               \
  }

namespace graphsolve {
namespace detail {

/// The blocks that should fit on one multiprocessor. Four cap a thread at 64 registers; both more and fewer
/// measured slower, unless the accumulator takes most of them.
constexpr int resident_blocks_for(std::size_t accumulator_bytes) {
  if (accumulator_bytes <= 10 * sizeof(Sum)) return 4;
  return accumulator_bytes <= 10 * sizeof(ReproducibleSum) ? 2 : 1;
}
template <class K>
inline constexpr int resident_blocks = resident_blocks_for(sizeof(AccumulatorOf<K>));

/// The limit on a reduction's blocks; other kernels have zero. Where the order is free, each thread takes more
/// cells and merges less.
template <class K>
inline constexpr Index most_blocks =
    Reduction<K> ? static_cast<Index>(
                       std::min<std::size_t>(max_reduction_blocks, reduction_bytes / sizeof(AccumulatorOf<K>)))
                 : 0;
template <class K>
inline constexpr Index most_blocks<Reproducibly<K>> = hopper_multiprocessors * resident_blocks<Reproducibly<K>>;

/// This must come before a kernel's first access to memory. It also lets the next kernel be scheduled.
__device__ __forceinline__ void wait_for_previous_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

__device__ __forceinline__ bool is_skipped(const Flag* guard) { return guard != nullptr && *guard == 0; }

/// Issues the loads of several cells before the first store, which the compiler cannot do for itself.
template <class K, class CellAt>
__device__ __forceinline__ void run_batch(const K& kernel, const CellAt& cell_at, AccumulatorOf<K>& total) {
  constexpr int batch = batch_of<K>();
  std::array<decltype(read_cell(kernel, Cell{})), batch> values;
#pragma unroll
  for (int n = 0; n < batch; ++n) values[n] = read_cell(kernel, cell_at(n));
#pragma unroll
  for (int n = 0; n < batch; ++n) write_cell(kernel, cell_at(n), values[n], total);
}

/// Which of a thread's next cells it may skip. Reading that ahead keeps a wait out of every step.
template <class K>
class IdleCells {
 public:
  __device__ __forceinline__ IdleCells(const K& kernel, Index first, Index stride, Index count) {
    if constexpr (HasIdleCells<K>) {
      const std::uint8_t* busy = kernel.busy_cells();
      if (busy == nullptr) return;
      constexpr int together = 16;
#pragma unroll 1
      for (Index done = 0; done < std::min(count, 64); done += together) {
        unsigned found = 0;
#pragma unroll
        for (int n = 0; n < together; ++n) {
          const auto cell = static_cast<unsigned>(first + std::min(done + n, count - 1) * stride);
          found |= (busy[cell / busy_run] == 0 ? 1U : 0U) << n;
        }
        idle_ |= std::uint64_t{found} << done;
      }
    }
  }

  /// Moves on by so many cells, and says whether any of them has work.
  __device__ __forceinline__ bool take(int cells) {
    const std::uint64_t busy = ~idle_ & ((1U << cells) - 1);
    idle_ >>= cells;
    return !HasIdleCells<K> || busy != 0;
  }

 private:
  std::uint64_t idle_ = 0;
};

template <class K>
__device__ __forceinline__ void run_flat_tile(const K& kernel, const Tiling& tiling, Index tile,
                                              AccumulatorOf<K>& total) {
  constexpr int batch = batch_of<K>();
  const Index first = tiling.first[0] + tile * tiling.run * block_threads;
  const Index end = std::min(tiling.end[0], first + tiling.run * block_threads);
  Index index = first + static_cast<Index>(threadIdx.x);
  const auto cell_at = [&](int n) {
    return Cell{{index + n * block_threads, 0, 0}, index + n * block_threads};
  };
  const bool is_list = tiling.listed != nullptr;
  const auto is_in_box = [&](int n) { return tiling.sieve.holds(cell_at(n).index, tiling.cells); };
  IdleCells<K> idle(kernel, index, block_threads,
                    is_list ? 0 : (end - index + block_threads - 1) / block_threads);
#pragma unroll 1
  while (index < end) {
    bool is_whole = batch > 1 && !is_list && index + (batch - 1) * block_threads < end;
    if (is_whole && tiling.selects) {
#pragma unroll
      for (int n = 0; n < batch; ++n) is_whole &= is_in_box(n);
    }
    if (is_whole) {
      if (idle.take(batch)) run_batch(kernel, cell_at, total);
      index += batch * block_threads;
      continue;
    }
#pragma unroll 1
    for (int n = 0; n < batch && index < end; ++n, index += block_threads) {
      const Index place = is_list ? tiling.listed[index] : index;
      if (idle.take(1) && (!tiling.selects || is_list || is_in_box(0)))
        run_cell(kernel, Cell{{place, 0, 0}, place}, total);
    }
  }
}

template <class K>
__device__ __forceinline__ void run_grid_tile(const K& kernel, const Tiling& tiling, Index tile,
                                              AccumulatorOf<K>& total) {
  constexpr int batch = batch_of<K>();
  constexpr int march = dimensions_of<K>() - 1;
  const Cell block = cell_from_index(tile, tiling.tiles[0], tiling.tiles[1]);
  Cell cell{{block.at[0] * tiling.threads[0] + static_cast<Index>(threadIdx.x),
             block.at[1] * tiling.threads[1] + static_cast<Index>(threadIdx.y),
             block.at[2] * tiling.threads[2] + static_cast<Index>(threadIdx.z)},
            0};
  cell.at[march] *= tiling.run;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) cell.at[axis] += tiling.first[axis];
  if (cell.at[0] >= tiling.end[0] || cell.at[1] >= tiling.end[1] || cell.at[2] >= tiling.end[2]) return;
  Index end = std::min(tiling.end[march], cell.at[march] + tiling.run);
  if (tiling.listed != nullptr) {
    cell = cell_from_index(tiling.listed[cell.at[0]], tiling.cells[0], tiling.cells[1]);
    end = cell.at[march] + 1;
  } else if (const Sieve& sieve = tiling.sieve; march == 2 && sieve.pitch != 0) {
    const Index in_plane = sieve.start + cell.at[0] + sieve.pitch * cell.at[1];
    cell.at[1] = sieve.row.quotient(in_plane);
    cell.at[0] = in_plane - cell.at[1] * tiling.cells[0];
    if (!sieve.holds(cell.at[0], 0) || !sieve.holds(cell.at[1], 1)) return;
  }
  cell.index = cell.at[0] + tiling.cells[0] * (cell.at[1] + tiling.cells[1] * cell.at[2]);

  const Index stride = march == 1 ? tiling.cells[0] : tiling.cells[0] * tiling.cells[1];

  const Index inner_end = std::min(end, tiling.cells[march] - 2);
  const auto ahead = [&](int n, unsigned inner_axes) {
    Cell next = cell;
    next.at[march] += n;
    next.index += n * stride;
    next.inner_axes = inner_axes;
    return next;
  };
  IdleCells<K> idle(kernel, cell.index, stride, end - cell.at[march]);
#pragma unroll 1
  while (true) {
    int done = 1;
    if (batch > 1 && cell.at[march] > 0 && cell.at[march] + batch <= inner_end) {
      if (idle.take(batch)) run_batch(kernel, [&](int n) { return ahead(n, 1U << march); }, total);
      done = batch;
    } else if (idle.take(1)) {
      run_cell(kernel, cell, total);
    }
    if (cell.at[march] + done >= end) return;
    cell = ahead(done, 0U);
  }
}

template <class K>
__device__ __forceinline__ void run_tile(const K& kernel, const Tiling& tiling, Index tile,
                                         AccumulatorOf<K>& total) {
  if constexpr (dimensions_of<K>() == 1) {
    run_flat_tile(kernel, tiling, tile, total);
  } else {
    run_grid_tile(kernel, tiling, tile, total);
  }
}

template <class K>
__global__ void __launch_bounds__(block_threads, resident_blocks<K>)
    cell_entry(const __grid_constant__ K arguments, const __grid_constant__ Tiling tiling, const Flag* guard,
               ReductionScratch* scratch, const __grid_constant__ SharedSum sum) {
  wait_for_previous_kernel();
  const bool skipped = is_skipped(guard);
  const K kernel = begun(arguments);  // Before the test, so that its loads overlap the guard's.
  if (skipped) return;
  AccumulatorOf<K> total{};
  auto tile = static_cast<Index>(blockIdx.x);
  if constexpr (Reduction<K>) {
#pragma unroll 1
    for (; tile < tiling.tile_count; tile += tiling.blocks) run_tile(kernel, tiling, tile, total);
    if (grid_reduce(total, scratch)) sum.conclude(kernel, total);
  } else if (tile < tiling.tile_count) {
    run_tile(kernel, tiling, tile, total);
  }
}

template <class K>
__global__ void __launch_bounds__(block_threads, resident_blocks<K>)
    group_entry(const __grid_constant__ K kernel, Index items, Index items_per_block, const Flag* guard,
                ReductionScratch* scratch, const __grid_constant__ SharedSum sum) {
  DeviceGroup group(kernel.lanes, nullptr);
  if constexpr (HasScratch<K>) {
    __shared__ alignas(double) std::array<unsigned char, block_threads * K::scratch_per_lane> storage;
    group.scratch = storage.data() + (threadIdx.x - group.lane) * K::scratch_per_lane;
  }
  const Index first = static_cast<Index>(blockIdx.x) * items_per_block;
  const Index end = std::min(items, first + items_per_block);
  const Index step = block_threads / kernel.lanes;
  wait_for_previous_kernel();
  if (is_skipped(guard)) return;
  AccumulatorOf<K> total{};
#pragma unroll 1
  for (Index item = first + group_rank(kernel.lanes); item < end; item += step)
    run_item(kernel, item, group, total);
  if constexpr (Reduction<K>) {
    if (grid_reduce(total, scratch)) sum.conclude(kernel, total);
  }
}

/// Blocks take turns, so that any number of them can run any number of items.
template <class K>
__global__ void __launch_bounds__(block_threads, resident_blocks<K>)
    look_ahead_entry(const __grid_constant__ K arguments, Index items_per_block, const Flag* guard,
                     ReductionScratch* scratch, const __grid_constant__ SharedSum sum) {
  const DeviceGroup group(arguments.lanes, nullptr);
  // The guard may still change. This early look only keeps a row of skipped kernels from fetching.
  const bool seems_skipped = guard != nullptr && *const_cast<const volatile Flag*>(guard) == 0;
  const K kernel = begun(arguments);
  Index item = static_cast<Index>(blockIdx.x) * items_per_block + group_rank(kernel.lanes);
  bool is_fetched = !seems_skipped && item < kernel.in_use();
  decltype(kernel.fetch(item, 0)) fetched{};
  if (is_fetched) fetched = kernel.fetch(item, group.lane);
  wait_for_previous_kernel();
  if (guard != nullptr && *const_cast<const volatile Flag*>(guard) == 0) return;
  AccumulatorOf<K> total{};
#pragma unroll 1
  for (; item < kernel.in_use(); item += items_per_block * static_cast<Index>(gridDim.x), is_fetched = false) {
    if (!is_fetched) fetched = kernel.fetch(item, group.lane);
    call_item(kernel, total, item, group, [&](int /*own lane*/) { return fetched; });
  }
  if constexpr (Reduction<K>) {
    if (grid_reduce(total, scratch)) sum.conclude(kernel, total);
  }
}

/// The last step of a sum over ranks. A warp shares the parts, unless they are too large to shuffle.
template <class K>
__global__ void finish_entry(const __grid_constant__ K arguments, const __grid_constant__ SharedSum sum,
                             const Flag* guard) {
  using Total = AccumulatorOf<K>;
  constexpr int lanes = sizeof(Total) <= 10 * sizeof(Sum) ? warp_threads : 1;
  wait_for_previous_kernel();
  if (threadIdx.x >= lanes || is_skipped(guard)) return;
  SumPart<Total> all = sum.merged<Total>(static_cast<Index>(threadIdx.x), lanes);
  if constexpr (lanes > 1) all = {__any_sync(~0U, all.stop != 0), warp_reduce<lanes>(all.total)};
  if (threadIdx.x != 0) return;
  *sum.stop = static_cast<Flag>(all.stop);
  begun(arguments).finish(all.total);
}

template <class K>
__global__ void scalar_entry(const __grid_constant__ K kernel, const Flag* guard) {
  wait_for_previous_kernel();
  if (!is_skipped(guard)) kernel();
}

struct DeviceTeam {
  void* scratch;
  Index number;

  template <class K>
  __device__ __forceinline__ void run(const Extent& extent, const K& arguments) const {
    const auto cells = static_cast<Index>(extent.cells());
    AccumulatorOf<K> unused{};
#pragma unroll 1
    for (auto index = static_cast<Index>(threadIdx.x); index < cells; index += team_threads) {
      const Cell cell = cell_from_index(index, static_cast<Index>(extent[0]), static_cast<Index>(extent[1]));
      run_cell(begun(arguments), cell, unused);
    }
    __syncthreads();
  }

  template <GroupKernel K>
  __device__ __forceinline__ void run(const Extent& extent, const K& arguments) const {
    const K kernel = begun(arguments);
    AccumulatorOf<K> unused{};
    const DeviceGroup group(kernel.lanes, nullptr);
    const auto items = static_cast<Index>(extent.cells());
    const Index step = team_threads / kernel.lanes;
#pragma unroll 1
    for (Index item = group_rank(kernel.lanes); item < items; item += step)
      run_item(kernel, item, group, unused);
    __syncthreads();
  }
};

template <class K>
__global__ void __launch_bounds__(team_threads, 1)
    team_entry(const __grid_constant__ K kernel, const Flag* guard) {
  __shared__ alignas(double) std::array<unsigned char, K::scratch_bytes> scratch;
  wait_for_previous_kernel();
  if (!is_skipped(guard)) kernel(DeviceTeam{scratch.data(), static_cast<Index>(blockIdx.x)});
}

/// Launches an entry with `shared_bytes` of dynamic shared memory.
template <class... Parameters, class... Arguments>
void launch_with_shared(void (*entry)(Parameters...), const char* name, dim3 blocks, dim3 threads,
                        std::size_t shared_bytes, const DeviceLaunch& launch, const Arguments&... arguments) {
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{blocks,       threads,
                                  shared_bytes, static_cast<cudaStream_t>(launch.stream),
                                  &overlap,     launch.overlap ? 1U : 0U};
  check_cuda(cudaLaunchKernelEx(&config, entry, arguments...), name);
}

template <class... Parameters, class... Arguments>
void launch_entry(void (*entry)(Parameters...), const char* name, dim3 blocks, dim3 threads,
                  const DeviceLaunch& launch, const Arguments&... arguments) {
  launch_with_shared(entry, name, blocks, threads, 0, launch, arguments...);
}

}  // namespace detail

template <class K>
void launch_on_device(const void* arguments, const Extent& extent, const DeviceLaunch& launch) {
  const K& kernel = *static_cast<const K*>(arguments);
  if constexpr (detail::DependsOnOrder<K>) {
    if (launch.style.reproducible) {
      const detail::Reproducibly<K> same{kernel};
      launch_on_device<detail::Reproducibly<K>>(&same, extent, launch);
      return;
    }
  }
  if constexpr (Reduction<K>) {
    if (launch.shared_sum.is_last_step()) {
      detail::launch_entry(detail::finish_entry<K>, K::name, 1, detail::warp_threads, launch, kernel,
                           launch.shared_sum, launch.guard);
      return;
    }
  }
  if constexpr (ScalarKernel<K>) {
    detail::launch_entry(detail::scalar_entry<K>, K::name, 1, 1, launch, kernel, launch.guard);
  } else if constexpr (TeamKernel<K>) {
    detail::launch_entry(detail::team_entry<K>, K::name, static_cast<unsigned>(extent.cells()), team_threads,
                         launch, kernel, launch.guard);
  } else {
    // Large reductions were measured to lose more by starting early than they gain.
    constexpr Count largest_overlapped_reduction = 1 << 18;
    DeviceLaunch placed = launch;
    if (Reduction<K> && !launch.style.extent_may_change &&
        launch.selection.shape_in(extent).cells() > largest_overlapped_reduction)
      placed.overlap = false;
    static_assert(detail::most_blocks<K> * sizeof(detail::AccumulatorOf<K>) <= reduction_bytes);
    auto* scratch = static_cast<ReductionScratch*>(launch.reduction_scratch);
    if constexpr (detail::LooksAhead<K>) {
      const GroupTiling tiling = plan_turns(kernel.likely_items(), kernel.lanes, detail::most_blocks<K>);
      detail::launch_entry(detail::look_ahead_entry<K>, K::name, tiling.blocks, block_threads, launch, kernel,
                           tiling.items_per_block, launch.guard, scratch, launch.shared_sum);
    } else if constexpr (GroupKernel<K>) {
      const GroupTiling tiling = plan_groups(extent.cells(), kernel.lanes, detail::most_blocks<K>);
      detail::launch_entry(detail::group_entry<K>, K::name, tiling.blocks, block_threads, placed, kernel,
                           static_cast<Index>(extent.cells()), tiling.items_per_block, launch.guard, scratch,
                           launch.shared_sum);
    } else {
      constexpr Index run_step = requires { K::wants_whole_batches; } ? detail::batch_of<K>() : 1;
      const Tiling tiling =
          plan_tiling(extent, detail::dimensions_of<K>(), detail::most_blocks<K>, launch.selection, run_step);
      const dim3 threads(tiling.threads[0], tiling.threads[1], tiling.threads[2]);
      detail::launch_entry(detail::cell_entry<K>, K::name, tiling.blocks, threads, placed, kernel, tiling,
                           launch.guard, scratch, launch.shared_sum);
    }
  }
}

}  // namespace graphsolve
