#include "graphs/cuda/launch.cuh"
#include "solver/krylov/apply_kernels.hpp"
#include "solver/krylov/outcome_kernels.hpp"
#include "solver/krylov/step_kernels.hpp"
#include "solver/linalg/weights.hpp"

#define GS_DEVICE_CG_STEPS(...)                                                  \
  GS_DEVICE_KERNEL(Advance<MinimisingStep<double>, PassResidual, __VA_ARGS__>);  \
  GS_DEVICE_KERNEL(Advance<MinimisingStep<double>, ScaleResidual, __VA_ARGS__>); \
  GS_DEVICE_KERNEL(Advance<MinimisingStep<float>, NarrowResidual, __VA_ARGS__>)

#define GS_DEVICE_STEPS(Weights)                       \
  GS_DEVICE_KERNEL(StartRun<PassResidual, Weights>);   \
  GS_DEVICE_KERNEL(StartRun<ScaleResidual, Weights>);  \
  GS_DEVICE_KERNEL(StartRun<NarrowResidual, Weights>); \
  GS_DEVICE_CG_STEPS(StoredProduct, Weights);          \
  GS_DEVICE_KERNEL(Advance<FixedStep, ScaleResidual, StoredProduct, Weights>)

namespace graphsolve {

GS_DEVICE_KERNEL(FindUnit);
GS_DEVICE_KERNEL(FeedIntake<ScaleResidual>);
GS_DEVICE_KERNEL(FeedIntake<NarrowResidual>);
GS_DEVICE_KERNEL(StoreScaled);
GS_DEVICE_KERNEL(DecideProjection);
GS_DEVICE_KERNEL(MeasureStartingMeans);
GS_DEVICE_KERNEL(RoundSolution);
GS_DEVICE_KERNEL(CheckRounded);
GS_DEVICE_KERNEL(CheckResidual);
GS_DEVICE_KERNEL(JudgeScales);
GS_DEVICE_KERNEL(ReplaceSolution);
GS_DEVICE_KERNEL(AdoptOutcome);
GS_DEVICE_KERNEL(ClearIdleEntries<float>);
GS_DEVICE_KERNEL(ClearIdleEntries<double>);
GS_DEVICE_STEPS(EqualWeights);
GS_DEVICE_STEPS(BlockWeights);
GS_DEVICE_CG_STEPS(ConstantStencil<2>, EqualWeights);
GS_DEVICE_CG_STEPS(ConstantStencil<3>, EqualWeights);

}  // namespace graphsolve
