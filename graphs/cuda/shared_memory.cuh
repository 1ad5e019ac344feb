#pragma once

#include "graphs/cuda/handles.hpp"

// Shared memory whose size is given at the launch.
namespace graphsolve::detail {

extern __shared__ double2 shared_storage[];  // NOLINT(modernize-avoid-c-arrays): the launch gives its size.

template <class T>
__device__ __forceinline__ T* shared_memory() {
  return reinterpret_cast<T*>(shared_storage);
}

/// A kernel must ask to have more than 48 KiB. Asking for the card's limit lets several threads do so at once.
template <class Entry>
void allow_shared(Entry entry, std::size_t bytes) {
  if (bytes <= std::size_t{48} << 10U) return;
  int most = 0;
  GS_CUDA(cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, current_gpu()));
  GS_CUDA(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
}

}  // namespace graphsolve::detail
