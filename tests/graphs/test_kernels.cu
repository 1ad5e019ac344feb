#include "graphs/cuda/launch.cuh"
#include "tests/graphs/test_kernels.hpp"

namespace graphsolve {

GS_DEVICE_KERNEL(testing::AddValue);
GS_DEVICE_KERNEL(testing::SetCounter);
GS_DEVICE_KERNEL(testing::CountDown);
GS_DEVICE_KERNEL(testing::RunUntilStopped);
GS_DEVICE_KERNEL(testing::MarkCells<1>);
GS_DEVICE_KERNEL(testing::MarkCells<2>);
GS_DEVICE_KERNEL(testing::MarkCells<3>);
GS_DEVICE_KERNEL(testing::MeasureNorm);
GS_DEVICE_KERNEL(testing::Reverse);

}  // namespace graphsolve
