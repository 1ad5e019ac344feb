#include "graphs/cuda/launch.cuh"
#include "solver/krylov/bicgstab_kernels.hpp"
#include "solver/krylov/column_kernels.hpp"
#include "solver/krylov/extrapolation_kernels.hpp"
#include "solver/krylov/gmres_kernels.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot take them
#define GS_DEVICE_INTAKES(Kernel)          \
  GS_DEVICE_KERNEL(Kernel<PassResidual>);  \
  GS_DEVICE_KERNEL(Kernel<ScaleResidual>); \
  GS_DEVICE_KERNEL(Kernel<NarrowResidual>)
// NOLINTEND(bugprone-macro-parentheses)

namespace graphsolve {

GS_DEVICE_KERNEL(StartBicgstab);
GS_DEVICE_INTAKES(BicgstabDirection);
GS_DEVICE_KERNEL(ChooseAlpha);
GS_DEVICE_INTAKES(BicgstabHalfStep);
GS_DEVICE_KERNEL(ChooseOmega);
GS_DEVICE_KERNEL(BicgstabFullStep);

GS_DEVICE_KERNEL(StartCycle);
GS_DEVICE_INTAKES(ExtendBasis);
GS_DEVICE_KERNEL(Project);
GS_DEVICE_KERNEL(Orthogonalise);
GS_DEVICE_KERNEL(SolveLeastSquares);
GS_DEVICE_KERNEL(EndCycle);

GS_DEVICE_KERNEL(IsAnyRunning);
GS_DEVICE_KERNEL(PackDirections);
GS_DEVICE_KERNEL(MultiplyPack<float>);
GS_DEVICE_KERNEL(MultiplyPack<double>);

GS_DEVICE_KERNEL(FitGuess);
GS_DEVICE_KERNEL(TakeGuess);
GS_DEVICE_KERNEL(CountSolution);
GS_DEVICE_KERNEL(RememberSolution);

}  // namespace graphsolve
