#pragma once

#include <array>
#include <cstring>

#include "graphs/cuda/tiling.hpp"

// Every global sum on the GPU goes through `grid_reduce`. The order of merging depends only on the tiling.
namespace graphsolve::detail {

inline constexpr int warp_threads = 32;

__device__ __forceinline__ int thread_rank() {
  return static_cast<int>(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z));
}

/// Merges the first `Lanes` lanes into lane 0.
template <int Lanes, class A>
__device__ __forceinline__ A warp_reduce(A total) {
#pragma unroll
  for (int distance = Lanes / 2; distance > 0; distance /= 2) {
    std::array<int, sizeof(A) / sizeof(int)> words;
    memcpy(words.data(), &total, sizeof(A));
#pragma unroll
    for (int& word : words) word = __shfl_down_sync(~0U, word, distance);
    A other;
    memcpy(static_cast<void*>(&other), words.data(), sizeof(A));
    total.merge(other);
  }
  return total;
}

/// The result is valid in thread 0. Calls must be separated by a barrier.
template <class A>
__device__ __forceinline__ A block_reduce(A total) {
  constexpr int warps = block_threads / warp_threads;
  __shared__ alignas(A) std::array<unsigned char, warps * sizeof(A)> storage;
  A* warp_totals = reinterpret_cast<A*>(storage.data());
  const int rank = thread_rank();
  total = warp_reduce<warp_threads>(total);
  if (rank % warp_threads == 0) warp_totals[rank / warp_threads] = total;
  __syncthreads();
  if (rank < warp_threads) total = warp_reduce<warps>(warp_totals[rank % warps]);
  return total;
}

/// Returns the count before, and wraps to zero after `last`. It orders this block's part before its arrival.
/// In PTX, because including <cuda/atomic> doubles a file's compile time.
__device__ __forceinline__ unsigned count_arrival(unsigned* arrivals, unsigned last) {
  unsigned before = 0;
  asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;" : "=r"(before) : "l"(arrivals), "r"(last) : "memory");
  return before;
}

/// True in the one thread of the grid whose `total` has become the sum over all threads. The last block to
/// arrive adds up the parts, which saves a second kernel.
template <class A>
__device__ __forceinline__ bool grid_reduce(A& total, ReductionScratch* scratch) {
  static_assert(sizeof(A) % sizeof(int) == 0);
  const int rank = thread_rank();
  total = block_reduce(total);
  if (gridDim.x == 1) return rank == 0;

  A* parts = reinterpret_cast<A*>(scratch->parts.data());
  bool is_last = false;
  if (rank == 0) {
    parts[blockIdx.x] = total;
    is_last = count_arrival(&scratch->arrivals, gridDim.x - 1) == gridDim.x - 1;
  }
  if (__syncthreads_or(static_cast<int>(is_last)) == 0) return false;

  total = A{};
#pragma unroll 4
  for (unsigned part = rank; part < gridDim.x; part += block_threads) total.merge(parts[part]);
  total = block_reduce(total);
  return rank == 0;
}

}  // namespace graphsolve::detail
