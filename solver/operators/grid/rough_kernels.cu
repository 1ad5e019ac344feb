#include "graphs/cuda/launch.cuh"
#include "solver/operators/grid/assembly_kernels.hpp"
#include "solver/operators/grid/factored_stencil.hpp"
#include "solver/operators/grid/marching_residual.hpp"
#include "solver/operators/grid/rough_kernels.hpp"
#include "solver/operators/grid/rough_region_kernels.hpp"
#include "solver/operators/grid/rough_stencil.hpp"
#include "solver/operators/row_kernels.hpp"

namespace graphsolve {

GS_DEVICE_KERNEL(WeighCells);
GS_DEVICE_KERNEL(FindBusyRuns);
GS_DEVICE_KERNEL(MeasureRoughCells);
GS_DEVICE_KERNEL(StartRegions);
GS_DEVICE_KERNEL(JoinRegions);
GS_DEVICE_KERNEL(LinkRegions);
GS_DEVICE_KERNEL(ListStencilRows<ListedRoughCoefficients>);
GS_DEVICE_ROW_KERNELS(RoughStencil<2>);
GS_DEVICE_ROW_KERNELS(RoughStencil<3>);
GS_DEVICE_KERNEL(TabulateFactors);
GS_DEVICE_ROW_KERNELS(FactoredStencil<2>);
GS_DEVICE_ROW_KERNELS(FactoredStencil<3>);
GS_DEVICE_MARCHING_RESIDUAL(FactoredStencil<2>);
GS_DEVICE_MARCHING_RESIDUAL(FactoredStencil<3>);

}  // namespace graphsolve
