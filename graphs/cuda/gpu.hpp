#pragma once

#include <string>
#include <vector>

#include "graphs/core/executor.hpp"

// This is the way in to the GPU. Builds without CUDA have it too.
namespace graphsolve {

struct GpuInfo {
  std::string name;
  int compute_major = 0;
  int compute_minor = 0;
  std::size_t memory_bytes = 0;
};

struct GpuSurvey {
  std::vector<GpuInfo> gpus;
  /// It is set when `gpus` is empty.
  std::string why_none;
};

GpuSurvey survey_gpus();

/// There is no driver that works, no GPU, or only one that is older than this build.
class NoUsableGpu : public MachineError {
 public:
  using MachineError::MachineError;
};

/// It throws NoUsableGpu, or another MachineError if that GPU is absent, is full, or cannot load the kernels.
std::unique_ptr<Executor> make_gpu_executor(int ordinal = Device::current);

}  // namespace graphsolve
