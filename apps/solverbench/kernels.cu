#include "apps/solverbench/bench_kernels.hpp"
#include "graphs/cuda/launch.cuh"

namespace graphsolve {

GS_DEVICE_KERNEL(bench::FillRandom);
GS_DEVICE_KERNEL(bench::InvertEigenvalues);
GS_DEVICE_KERNEL(bench::ScaleAmplitudes);
GS_DEVICE_KERNEL(bench::UpdateBaselineScalar);

}  // namespace graphsolve
