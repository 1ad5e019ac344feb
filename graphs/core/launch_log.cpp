#include "graphs/core/launch_log.hpp"

#include <fmt/format.h>

#include "graphsolve/errors.hpp"

#if GRAPHSOLVE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace graphsolve {

void LaunchLog::check() const {
  if (error == 0) return;
#if GRAPHSOLVE_CUDA
  const char* cause = cudaGetErrorString(static_cast<cudaError_t>(error));
#else
  const char* cause = "a negative item count";
#endif
  throw MachineError(fmt::format("a launch from inside a kernel failed: {}", cause));
}

}  // namespace graphsolve
