#include "graphs/cuda/launch.cuh"
#include "solver/preconditioners/direct/dense_kernels.hpp"
#include "solver/preconditioners/direct/direct_kernels.hpp"

namespace graphsolve {

GS_DEVICE_KERNEL(NoteRows);
GS_DEVICE_KERNEL(BalanceLines);
GS_DEVICE_KERNEL(RoundToPowersOfTwo);
GS_DEVICE_KERNEL(FillIrregular);
GS_DEVICE_KERNEL(MeasureGrowth);
GS_DEVICE_KERNEL(Normalise);
GS_DEVICE_KERNEL(ScaleVector);
GS_DEVICE_KERNEL(UnscaleSolution);
GS_DEVICE_KERNEL(AddCorrection);
GS_DEVICE_KERNEL(FillDiagonalMatrix);
GS_DEVICE_KERNEL(SpreadEntries);
GS_DEVICE_KERNEL(ExchangeBesidePanel);
GS_DEVICE_KERNEL(SettlePivots);
GS_DEVICE_KERNEL(CopyTriangle);
GS_DEVICE_KERNEL(MultiplyByTriangle);

}  // namespace graphsolve
