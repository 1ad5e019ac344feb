#include "graphs/cuda/launch_nested.cuh"
#include "tests/graphs/nested_kernels.hpp"

namespace graphsolve {

GS_DEVICE_NESTED_KERNEL(testing::FillRows);

}  // namespace graphsolve
