#include "graphs/cuda/launch.cuh"
#include "solver/iterative/step_kernels.hpp"

namespace graphsolve {

GS_DEVICE_KERNEL(CheckResidual);
GS_DEVICE_KERNEL(ReplaceSolution);
GS_DEVICE_KERNEL(StartRun<PassResidual>);
GS_DEVICE_KERNEL(StartRun<ScaleResidual>);
GS_DEVICE_KERNEL(StartRun<NarrowResidual>);
GS_DEVICE_KERNEL(Advance<MinimisingStep, PassResidual>);
GS_DEVICE_KERNEL(Advance<MinimisingStep, ScaleResidual>);
GS_DEVICE_KERNEL(Advance<MinimisingStep, NarrowResidual>);
GS_DEVICE_KERNEL(Advance<FixedStep, ScaleResidual>);

}  // namespace graphsolve
