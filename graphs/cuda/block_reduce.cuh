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

__device__ __forceinline__ int thread_count() { return static_cast<int>(blockDim.x * blockDim.y * blockDim.z); }

/// Another lane's value, where `shuffle` fetches one word of it.
template <class A, class Shuffle>
__device__ __forceinline__ A exchanged(const A& own, const Shuffle& shuffle) {
  static_assert(sizeof(A) % sizeof(int) == 0);
  std::array<int, sizeof(A) / sizeof(int)> words;
  memcpy(words.data(), &own, sizeof(A));
#pragma unroll
  for (int& word : words) word = shuffle(word);
  A other;
  memcpy(static_cast<void*>(&other), words.data(), sizeof(A));
  return other;
}

/// Merges the first `Lanes` lanes into lane 0.
template <int Lanes, class A>
__device__ __forceinline__ A warp_reduce(A total) {
#pragma unroll
  for (int distance = Lanes / 2; distance > 0; distance /= 2)
    total.merge(exchanged(total, [&](int word) { return __shfl_down_sync(~0U, word, distance); }));
  return total;
}

/// The block must consist of whole warps, and have up to `MostThreads`. The result is valid in thread 0. Calls
/// must be separated by a barrier.
template <int MostThreads = block_threads, class A>
__device__ __forceinline__ A block_reduce(A total) {
  constexpr int warps = MostThreads / warp_threads;
  __shared__ alignas(A) std::array<unsigned char, warps * sizeof(A)> storage;
  A* warp_totals = reinterpret_cast<A*>(storage.data());
  const int rank = thread_rank();
  total = warp_reduce<warp_threads>(total);
  if (rank % warp_threads == 0) warp_totals[rank / warp_threads] = total;
  __syncthreads();
  if (rank < warp_threads)
    total = warp_reduce<warps>(rank * warp_threads < thread_count() ? warp_totals[rank] : A{});
  return total;
}

/// It returns the count before, and wraps to zero after `last`. It orders this block's part before its arrival.
/// It is written in PTX, because including <cuda/atomic> doubles a file's compile time.
__device__ __forceinline__ unsigned count_arrival(unsigned* arrivals, unsigned last) {
  unsigned before = 0;
  asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;" : "=r"(before) : "l"(arrivals), "r"(last) : "memory");
  return before;
}

template <class A>
using WordsOf = std::array<unsigned, sizeof(A) / sizeof(unsigned)>;

/// A word travels with its mark in one store, so the reader needs no fence.
template <class A>
__device__ __forceinline__ void post_part(const A& part, ReductionScratch* scratch) {
  WordsOf<A> words;
  memcpy(words.data(), &part, sizeof(A));
#pragma unroll
  for (std::size_t n = 0; n < words.size(); ++n)
    static_cast<volatile std::uint64_t&>(scratch->mailboxes[n][blockIdx.x]) =
        std::uint64_t{1} << 32U | words[n];
}

/// Waits for a block's part, and empties its mailboxes.
template <class A>
__device__ __forceinline__ A collect_part(unsigned block, ReductionScratch* scratch) {
  WordsOf<A> words;
  for (unsigned arrived = 0; arrived == 0;) {
    arrived = 1;
#pragma unroll
    for (std::size_t n = 0; n < words.size(); ++n) {
      const std::uint64_t letter = static_cast<volatile std::uint64_t&>(scratch->mailboxes[n][block]);
      words[n] = static_cast<unsigned>(letter);
      arrived &= static_cast<unsigned>(letter >> 32U);
    }
  }
#pragma unroll
  for (std::size_t n = 0; n < words.size(); ++n) scratch->mailboxes[n][block] = 0;
  A part;
  memcpy(static_cast<void*>(&part), words.data(), sizeof(A));
  return part;
}

/// It returns true in the one thread of the grid whose `total` has become the sum over all threads. One block
/// adds up the parts, which saves a second kernel. In a small grid it is the highest, which waits for the
/// others: that saves a fence and an atomic. In a large one it is the last to arrive.
template <int MostThreads = block_threads, class A>
__device__ __forceinline__ bool grid_reduce(A& total, ReductionScratch* scratch) {
  const int rank = thread_rank();
  total = block_reduce<MostThreads>(total);
  if (gridDim.x == 1) return rank == 0;

  A sum{};
  if (sizeof(A) <= max_posted_words * sizeof(unsigned) && gridDim.x <= max_posting_blocks) {
    if (rank == 0) post_part(total, scratch);
    if (blockIdx.x != gridDim.x - 1) return false;
#pragma unroll 1
    for (unsigned block = rank; block < gridDim.x; block += thread_count())
      sum.merge(collect_part<A>(block, scratch));
    __syncthreads();
  } else {
    A* parts = reinterpret_cast<A*>(scratch->parts.data());
    bool is_last = false;
    if (rank == 0) {
      parts[blockIdx.x] = total;
      is_last = count_arrival(&scratch->arrivals, gridDim.x - 1) == gridDim.x - 1;
    }
    if (__syncthreads_or(static_cast<int>(is_last)) == 0) return false;
#pragma unroll 4
    for (unsigned block = rank; block < gridDim.x; block += thread_count()) sum.merge(parts[block]);
  }
  total = block_reduce<MostThreads>(sum);
  return rank == 0;
}

}  // namespace graphsolve::detail
