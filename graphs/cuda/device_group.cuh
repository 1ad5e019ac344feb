#pragma once

#include "graphs/core/kernel.hpp"
#include "graphs/cuda/block_reduce.cuh"

namespace graphsolve::detail {

/// The lanes of a group kernel: neighbouring threads of one warp.
struct DeviceGroup {
  int lanes;
  void* scratch;
  int lane;
  unsigned mask;

  __device__ __forceinline__ DeviceGroup(int lane_count, void* own_scratch)
      : lanes(lane_count),
        scratch(own_scratch),
        lane(static_cast<int>(threadIdx.x) & (lanes - 1)),
        mask((~0U >> (warp_threads - lanes)) << (threadIdx.x % warp_threads - lane)) {}

  template <class Work>
  __device__ __forceinline__ void run(const Work& work) const {
    __syncwarp(mask);
    work(lane);
    __syncwarp(mask);
  }

  template <class Part>
  __device__ __forceinline__ auto sum(const Part& part) const {
    auto total = part(lane);
#pragma unroll 1
    for (int distance = lanes / 2; distance > 0; distance /= 2) total += __shfl_xor_sync(mask, total, distance);
    return total;
  }

  template <class Part>
  __device__ __forceinline__ auto merge(const Part& part) const {
    auto total = part(lane);
#pragma unroll 1
    for (int distance = lanes / 2; distance > 0; distance /= 2)
      total.merge(exchanged(total, [&](int word) { return __shfl_xor_sync(mask, word, distance); }));
    return total;
  }

  __device__ __forceinline__ bool leads() const { return lane == 0; }
  __device__ __forceinline__ static Index increment(Index& counter) { return atomicAdd(&counter, 1); }
  __device__ __forceinline__ static void set_bits(unsigned& word, unsigned bits) { atomicOr(&word, bits); }
  __device__ __forceinline__ static Index replace(Index& place, Index expected, Index value) {
    return atomicCAS(&place, expected, value);
  }
};

/// The number of the calling thread's group within its block.
__device__ __forceinline__ Index group_rank(int lanes) {
  return static_cast<Index>(threadIdx.x) >> (__ffs(lanes) - 1);
}

}  // namespace graphsolve::detail
