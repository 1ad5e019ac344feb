#include "graphs/cuda/launch.cuh"
#include "solver/preconditioners/chebyshev_kernels.hpp"
#include "solver/preconditioners/ilu_kernels.hpp"
#include "solver/preconditioners/jacobi_kernels.hpp"
#include "solver/preconditioners/schur/link_kernels.hpp"
#include "solver/preconditioners/schur/schur_kernels.hpp"

namespace graphsolve {

GS_DEVICE_KERNEL(InvertDiagonal);
GS_DEVICE_KERNEL(PowerStep);
GS_DEVICE_KERNEL(DivideByEigenvalue);
GS_DEVICE_KERNEL(ChebyshevStep);
GS_DEVICE_KERNEL(LabelSparseRows);
GS_DEVICE_KERNEL(TakeDiagonal);
GS_DEVICE_KERNEL(ColourRows);
GS_DEVICE_KERNEL(ListColour);
GS_DEVICE_KERNEL(FactoriseColour);
GS_DEVICE_KERNEL(SubstituteColour);
GS_DEVICE_KERNEL(CountSkewDifferences);
GS_DEVICE_KERNEL(GatherEntries);
GS_DEVICE_KERNEL(MendDiagonal);
GS_DEVICE_KERNEL(WeighCouplings);
GS_DEVICE_KERNEL(ShapeComplement);
GS_DEVICE_KERNEL(TakeSecondBlock);
GS_DEVICE_KERNEL(FinishSecondBlock);
GS_DEVICE_KERNEL(TakeFirstBlock);
GS_DEVICE_KERNEL(JoinBlocks);

}  // namespace graphsolve
