#include "graphs/cuda/launch.cuh"
#include "solver/iterative/revision_kernels.hpp"
#include "solver/iterative/step_kernels.hpp"
#include "solver/linalg/weights.hpp"

#define GS_DEVICE_STEPS(Weights)                                      \
  GS_DEVICE_KERNEL(StartRun<PassResidual, Weights>);                  \
  GS_DEVICE_KERNEL(StartRun<ScaleResidual, Weights>);                 \
  GS_DEVICE_KERNEL(StartRun<NarrowResidual, Weights>);                \
  GS_DEVICE_KERNEL(Advance<MinimisingStep, PassResidual, Weights>);   \
  GS_DEVICE_KERNEL(Advance<MinimisingStep, ScaleResidual, Weights>);  \
  GS_DEVICE_KERNEL(Advance<MinimisingStep, NarrowResidual, Weights>); \
  GS_DEVICE_KERNEL(Advance<FixedStep, ScaleResidual, Weights>)

namespace graphsolve {

GS_DEVICE_KERNEL(CheckRevision);
GS_DEVICE_KERNEL(EndRun);
GS_DEVICE_KERNEL(CheckResidual);
GS_DEVICE_KERNEL(ReplaceSolution);
GS_DEVICE_STEPS(EqualWeights);
GS_DEVICE_STEPS(BlockWeights);

}  // namespace graphsolve
