#include "graphs/cuda/launch.cuh"
#include "solver/preconditioners/chebyshev_kernels.hpp"
#include "solver/preconditioners/ilu_kernels.hpp"
#include "solver/preconditioners/jacobi_kernels.hpp"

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

}  // namespace graphsolve
