#pragma once

#include <cuda_runtime_api.h>

#include "graphs/core/kernel.hpp"

namespace graphsolve {

/// Launches a kernel that copies `*running` into a WHILE node's condition.
void launch_set_condition(cudaGraphConditionalHandle condition, const Flag* running,
                          const DeviceLaunch& launch);

/// `launch_post` copies up to so many bytes to pinned memory by a kernel, which ends sooner than a graph's copy
/// node.
inline constexpr std::size_t most_posted_bytes = 256;
void launch_post(void* pinned, const void* source, std::size_t bytes, const DeviceLaunch& launch);

/// The architecture, such as 90, that the current GPU's kernels were compiled for. It throws MachineError if
/// the build has none that it can run.
int compiled_architecture();
/// The oldest architecture that this build has code for. Asking does not start CUDA.
int oldest_compiled_architecture();

}  // namespace graphsolve
