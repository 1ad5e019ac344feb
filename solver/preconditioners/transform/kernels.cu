#include "graphs/cuda/launch.cuh"
#include "solver/preconditioners/transform/dense_kernels.hpp"
#include "solver/preconditioners/transform/layer_kernels.hpp"

namespace graphsolve {
namespace detail {
namespace {

/// A segment fills the registers, so the blocks are small.
constexpr int sweep_threads = 128;

template <class T, class Rings>
__global__ void __launch_bounds__(sweep_threads, 3)
    sweep_entry(const __grid_constant__ SweepSegments<T, Rings> kernel, const Flag* guard) {
  const auto item = static_cast<Index>(blockIdx.x * blockDim.x + threadIdx.x);
  const Index lines = kernel.rings.lines.count;
  wait_for_previous_kernel();
  if (!is_skipped(guard) && item / lines < kernel.shorter.lines.length)
    kernel.template run<T>(item % lines, item / lines);
}

template <class T, class Rings>
void launch_sweep(const SweepSegments<T, Rings>& kernel, const DeviceLaunch& launch) {
  const Index items = kernel.rings.lines.count * kernel.shorter.lines.length;
  const int threads = items > hopper_multiprocessors * sweep_threads ? sweep_threads : warp_threads;
  launch_entry(sweep_entry<T, Rings>, kernel.name, ceil_div(items, threads), threads, launch, kernel,
               launch.guard);
}

template <class T>
void refuse_product(const LineProduct<T>& /*product*/, const DeviceLaunch& /*launch*/) {
  throw MachineError("on a GPU, a product with eigenvectors must be recorded as a call to cuBLAS");
}

}  // namespace
}  // namespace detail

#define GS_TRANSFORM_KERNELS(T)                    \
  GS_TUNED_KERNEL(launch_sweep, SweepCells<T>)     \
  GS_TUNED_KERNEL(launch_sweep, SweepCondensed<T>) \
  GS_TUNED_KERNEL(refuse_product, LineProduct<T>)  \
  GS_DEVICE_KERNEL(MoveValues<T>);                 \
  GS_DEVICE_KERNEL(FoldLines<T>);                  \
  GS_DEVICE_KERNEL(MeasureLayers<T>);              \
  GS_DEVICE_KERNEL(MeasureNullMode<T>);            \
  GS_DEVICE_KERNEL(CentreNullMode<T>)

GS_TRANSFORM_KERNELS(double);
GS_TRANSFORM_KERNELS(float);
GS_DEVICE_KERNEL(CheckLayers);

}  // namespace graphsolve
