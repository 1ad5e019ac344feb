#include "graphs/cuda/launch.cuh"
#include "solver/engine/revision_kernels.hpp"

namespace graphsolve {

GS_DEVICE_KERNEL(CheckRevision);
GS_DEVICE_KERNEL(EndRun);

}  // namespace graphsolve
