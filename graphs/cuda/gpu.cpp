#include "graphs/cuda/gpu.hpp"

#include <fmt/format.h>

#include "graphs/cuda/condition.hpp"
#include "graphs/cuda/cuda_executor.hpp"

namespace graphsolve {
namespace {

/// It returns why there is no GPU, or nothing if there is one.
std::string count_gpus(int& count) {
  count = 0;
  if (const char* obstacle = fork_obstacle()) return obstacle;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) {
    note_cuda_started();
    return {};
  }
  count = 0;
  clear_cuda_error();
  if (status == cudaSuccess || status == cudaErrorNoDevice) return "no CUDA GPU was found";
  if (status == cudaErrorInsufficientDriver)
    return fmt::format("the NVIDIA driver is missing, or too old for CUDA {}", CUDART_VERSION / 1000);
  return fmt::format("CUDA did not start: {}", cudaGetErrorString(status));
}

void refuse_if_too_old(int ordinal) {
  int major = 0;
  int minor = 0;
  GS_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, ordinal));
  GS_CUDA(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, ordinal));
  const int oldest = oldest_compiled_architecture();
  if (10 * major + minor >= oldest) return;
  throw NoUsableGpu(fmt::format("gpu:{} has compute capability {}.{}, and this build needs {}.{}", ordinal,
                                major, minor, oldest / 10, oldest % 10));
}

}  // namespace

GpuSurvey survey_gpus() {
  int count = 0;
  GpuSurvey survey{{}, count_gpus(count)};
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp properties{};
    GS_CUDA(cudaGetDeviceProperties(&properties, ordinal));
    survey.gpus.push_back({properties.name, properties.major, properties.minor, properties.totalGlobalMem});
  }
  return survey;
}

std::unique_ptr<Executor> make_gpu_executor(int ordinal) {
  int count = 0;
  if (const std::string why_none = count_gpus(count); count == 0) throw NoUsableGpu(why_none);
  if (ordinal == Device::current) GS_CUDA(cudaGetDevice(&ordinal));
  if (ordinal < 0 || ordinal >= count) {
    throw MachineError(fmt::format("there is no gpu:{}; the last is gpu:{}", ordinal, count - 1));
  }
  refuse_if_too_old(ordinal);
  const DeviceScope scope(ordinal);
  return std::make_unique<CudaExecutor>(ordinal);
}

}  // namespace graphsolve
