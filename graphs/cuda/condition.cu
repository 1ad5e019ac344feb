#include <algorithm>

#include "graphs/cuda/condition.hpp"
#include "graphs/cuda/launch.cuh"

namespace graphsolve {
namespace {

__global__ void set_condition(cudaGraphConditionalHandle condition, const Flag* running) {
  detail::wait_for_previous_kernel();
  cudaGraphSetConditional(condition, *running != 0 ? 1U : 0U);
}

__global__ void post(std::byte* pinned, const std::byte* source) {
  detail::wait_for_previous_kernel();
  pinned[threadIdx.x] = source[threadIdx.x];
}

__global__ void architecture_probe() {}

}  // namespace

void launch_set_condition(cudaGraphConditionalHandle condition, const Flag* running,
                          const DeviceLaunch& launch) {
  detail::launch_entry(set_condition, "set_condition", 1, 1, launch, condition, running);
}

void launch_post(void* pinned, const void* source, std::size_t bytes, const DeviceLaunch& launch) {
  detail::launch_entry(post, "copy to the host", 1, static_cast<unsigned>(bytes), launch,
                       static_cast<std::byte*>(pinned), static_cast<const std::byte*>(source));
}

int compiled_architecture() {
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, architecture_probe), "loading this build's kernels on the GPU");
  return attributes.ptxVersion;
}

int oldest_compiled_architecture() {
#ifdef __CUDA_ARCH_LIST__
  return std::min<int>({__CUDA_ARCH_LIST__}) / 10;
#else
  return 0;  // Only nvcc gives the list.
#endif
}

}  // namespace graphsolve
