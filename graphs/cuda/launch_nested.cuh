#pragma once

#include "graphs/cuda/launch.cuh"

/// Gives a nested kernel its device entry. The .cu file must be compiled as relocatable device code.
#define GS_DEVICE_NESTED_KERNEL(...) \
  template void launch_nested_on_device<__VA_ARGS__>(const void*, const Extent&, const DeviceLaunch&)

namespace graphsolve {
namespace detail {

template <class K>
__global__ void nested_entry(K kernel, Index items, LaunchLog* log, bool is_child);

struct DeviceSpawn {
  LaunchLog* log;

  template <class K>
  __device__ void child(Index items, const K& kernel) const {
    launch(items, kernel, true);
  }
  template <class K>
  __device__ void tail(Index items, const K& kernel) const {
    launch(items, kernel, false);
  }

 private:
  template <class K>
  __device__ void launch(Index items, const K& kernel, bool is_child) const {
    if (items == 0) return;
    // CUDA refuses a grid of no blocks, and so reports a negative count.
    const int blocks = items < 0 ? 0 : (items - 1) / block_threads + 1;
    cudaStream_t stream = is_child ? cudaStreamFireAndForget : cudaStreamTailLaunch;
    // NOLINTNEXTLINE(modernize-use-nullptr): the zero is a size.
    nested_entry<K><<<blocks, block_threads, 0, stream>>>(kernel, items, log, is_child);
    if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) atomicCAS(&log->error, 0, status);
  }
};

template <class K>
__global__ void nested_entry(K kernel, Index items, LaunchLog* log, bool is_child) {
  const auto item = static_cast<Index>(blockIdx.x * blockDim.x + threadIdx.x);
  if (item == 0 && is_child) atomicAdd(&log->children, 1);
  if (item < items) kernel(item, DeviceSpawn{log});
}

}  // namespace detail

template <class K>
void launch_nested_on_device(const void* arguments, const Extent& extent, const DeviceLaunch& launch) {
  const K& kernel = *static_cast<const K*>(arguments);
  const auto items = static_cast<Index>(extent.cells());
  const int blocks = std::max(items - 1, 0) / block_threads + 1;
  detail::launch_entry(detail::nested_entry<K>, K::name, blocks, block_threads, launch, kernel, items,
                       kernel.launch_log(), false);
}

}  // namespace graphsolve
