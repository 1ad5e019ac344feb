#include "graphs/cuda/launch.cuh"
#include "solver/fields/sampling_kernels.hpp"

namespace graphsolve {

GS_DEVICE_KERNEL(SampleFormula);
GS_DEVICE_KERNEL(SampleOnGeometry);
GS_DEVICE_KERNEL(AddWallTerm);

}  // namespace graphsolve
