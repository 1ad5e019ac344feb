#include "graphs/cuda/launch.cuh"
#include "solver/engine/left_null_kernels.hpp"
#include "solver/engine/revision_kernels.hpp"

namespace graphsolve {

GS_DEVICE_KERNEL(CheckRevision);
GS_DEVICE_KERNEL(EndRun);
GS_DEVICE_KERNEL(ListLogWeightRows);
GS_DEVICE_KERNEL(Exponentiate);
GS_DEVICE_KERNEL(ListCorrectionRows);
GS_DEVICE_KERNEL(CorrectWeights);

}  // namespace graphsolve
