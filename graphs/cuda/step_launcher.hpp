#pragma once

#include <span>

#include "graphs/cuda/cuda_executor.hpp"

namespace graphsolve {

/// Puts steps on a stream. A loop becomes a WHILE node, so the stream must be capturing to take one.
class StepLauncher {
 public:
  StepLauncher(CudaExecutor& executor, cudaStream_t stream, GraphCounts& counts)
      : executor_(executor), stream_(stream), counts_(counts) {}

  void launch(std::span<const Step> steps, int repeats = 1);
  void launch(const CopyToHostStep& step);

 private:
  void launch(const KernelStep& step);
  void launch(const CallStep& step);
  void launch(const LoopStep& step);
  DeviceLaunch next_kernel(const Flag* guard);

  CudaExecutor& executor_;
  cudaStream_t stream_;
  GraphCounts& counts_;
  bool follows_kernel_ = false;
};

}  // namespace graphsolve
