#include "graphs/cuda/launch.cuh"
#include "solver/operators/grid/assembly_kernels.hpp"
#include "solver/operators/grid/marching_residual.hpp"
#include "solver/operators/grid/refresh_kernels.hpp"
#include "solver/operators/row_kernels.hpp"

namespace graphsolve {

GS_DEVICE_KERNEL(CheckCells);
GS_DEVICE_KERNEL(MeasureFaces);
GS_DEVICE_KERNEL(SumWallTerms);
GS_DEVICE_KERNEL(GatherReaction);
GS_DEVICE_KERNEL(ListStencilRows<ConstantCoefficients<double>>);
GS_DEVICE_KERNEL(ListStencilRows<StoredCoefficients<double>>);
GS_DEVICE_ROW_KERNELS(Stencil<ConstantCoefficients<double>, 2>);
GS_DEVICE_ROW_KERNELS(Stencil<ConstantCoefficients<double>, 3>);
GS_DEVICE_ROW_KERNELS(Stencil<StoredCoefficients<double>, 2>);
GS_DEVICE_ROW_KERNELS(Stencil<StoredCoefficients<double>, 3>);
GS_DEVICE_MARCHING_RESIDUAL(ConstantStencil<2>);
GS_DEVICE_MARCHING_RESIDUAL(ConstantStencil<3>);

}  // namespace graphsolve
