#include "graphs/cuda/launch_nested.cuh"
#include "solver/amr/mark_kernels.hpp"

namespace graphsolve {

GS_DEVICE_NESTED_KERNEL(PlantRoots);
GS_DEVICE_NESTED_KERNEL(MarkBlocks);

}  // namespace graphsolve
