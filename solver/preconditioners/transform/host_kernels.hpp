#pragma once

#include "graphs/core/recorder.hpp"
#include "solver/preconditioners/transform/dense_kernels.hpp"
#include "solver/preconditioners/transform/fourier_kernel.hpp"
#include "solver/preconditioners/transform/line_kernels.hpp"

/// These kernels are of none of the usual kinds, so each has an entry of its own for the CPU too.
#define GS_HOST_ENTRY(...) \
  template <>              \
  void run_on_host<__VA_ARGS__>(const void* arguments, const Extent& /*extent*/, const HostLaunch& launch)

namespace graphsolve {

GS_HOST_ENTRY(FourierTiles<double>);
GS_HOST_ENTRY(FourierTiles<float>);
GS_HOST_ENTRY(LineProduct<double>);
GS_HOST_ENTRY(LineProduct<float>);
GS_HOST_ENTRY(SweepCells<double>);
GS_HOST_ENTRY(SweepCells<float>);
GS_HOST_ENTRY(SweepCondensed<double>);
GS_HOST_ENTRY(SweepCondensed<float>);

}  // namespace graphsolve
