#pragma once

#include "graphs/core/reproducible_sum.hpp"
#include "graphs/cuda/block_reduce.cuh"

// Reproducible sums are costly to merge, but may be merged in any order. So each warp takes other sums.
namespace graphsolve::detail {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
/// From compute capability 8.0, a warp's integer reductions take one instruction each.
struct WholeWarp {
  __device__ static bool any(bool holds) { return __any_sync(~0U, holds) != 0; }
  __device__ static int largest(int value) { return __reduce_max_sync(~0U, value); }
  __device__ static std::uint64_t total(std::uint64_t value) {
    constexpr unsigned piece_bits = 22;
    std::uint64_t sum = 0;
#pragma unroll
    for (unsigned shift = 0; shift < 64; shift += piece_bits) {
      const auto piece = static_cast<unsigned>(value >> shift) & ((1U << piece_bits) - 1);
      sum += std::uint64_t{__reduce_add_sync(~0U, piece)} << shift;
    }
    return sum;
  }
};

__device__ __forceinline__ ReproducibleSum warp_total(ReproducibleSum sum) {
  sum.merge_across(WholeWarp{});
  return sum;
}
#else
__device__ __forceinline__ ReproducibleSum warp_total(ReproducibleSum sum) {
  return warp_reduce<warp_threads>(sum);
}
#endif

/// `parts` holds `count` values of each sum, one sum after another. Sum n goes to `totals[n·stride]`.
__device__ __forceinline__ void merge_parts(const ReproducibleSum* parts, int sums, int count,
                                            ReproducibleSum* totals, int stride) {
  const int lane = thread_rank() % warp_threads;
#pragma unroll 1
  for (int n = thread_rank() / warp_threads; n < sums; n += block_threads / warp_threads) {
    ReproducibleSum total;
#pragma unroll 1
    for (int first = lane; first < count; first += 4 * warp_threads) {
      std::array<ReproducibleSum, 4> loaded;
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        if (first + k * warp_threads < count) loaded[k] = parts[n * count + first + k * warp_threads];
      }
#pragma unroll
      for (const ReproducibleSum& part : loaded) total.merge(part);
    }
    total = warp_total(total);
    if (lane == 0) totals[Count{n} * stride] = total;
  }
  __syncthreads();
}

template <class A>
inline constexpr bool is_all_reproducible_sums = std::is_same_v<A, ReproducibleSum>;
template <template <class> class A>
inline constexpr bool is_all_reproducible_sums<A<ReproducibleSum>> = true;

template <int MostThreads = block_threads, class A>
  requires is_all_reproducible_sums<A>
__device__ __forceinline__ bool grid_reduce(A& total, ReductionScratch* scratch) {
  static_assert(MostThreads == block_threads);
  constexpr int warps = block_threads / warp_threads;
  constexpr int sums =
      sizeof(A) / sizeof(ReproducibleSum);  // NOLINT(bugprone-sizeof-expression): A may be one sum
  using Sums = std::array<ReproducibleSum, sums>;
  __shared__ alignas(A) std::array<unsigned char, warps * sizeof(A)> storage;
  auto* shared = reinterpret_cast<ReproducibleSum*>(storage.data());
  auto* parts = reinterpret_cast<ReproducibleSum*>(scratch->parts.data());
  const int rank = thread_rank();
  const auto blocks = static_cast<int>(gridDim.x);

  auto own = std::bit_cast<Sums>(total);
#pragma unroll
  for (int n = 0; n < sums; ++n) {
    const ReproducibleSum sum = warp_total(own[n]);
    if (rank % warp_threads == 0) shared[n * warps + rank / warp_threads] = sum;
  }
  __syncthreads();
  merge_parts(shared, sums, warps, parts + blockIdx.x, blocks);
  const bool is_last = rank == 0 && count_arrival(&scratch->arrivals, gridDim.x - 1) == gridDim.x - 1;
  if (__syncthreads_or(static_cast<int>(is_last)) == 0) return false;

  merge_parts(parts, sums, blocks, shared, 1);
  if (rank != 0) return false;
#pragma unroll
  for (int n = 0; n < sums; ++n) own[n] = shared[n];
  total = std::bit_cast<A>(own);
  return true;
}

}  // namespace graphsolve::detail
