#include "graphs/cuda/launch.cuh"
#include "solver/preconditioners/multigrid/coefficient_kernels.hpp"
#include "solver/preconditioners/multigrid/level_kernels.hpp"

#define GS_DEVICE_CYCLE(...)                                      \
  GS_DEVICE_KERNEL(SmoothFromZero<LevelOperator<__VA_ARGS__>>);   \
  GS_DEVICE_KERNEL(RestrictResidual<LevelOperator<__VA_ARGS__>>); \
  GS_DEVICE_KERNEL(CorrectAndSweep<LevelOperator<__VA_ARGS__>>);  \
  GS_DEVICE_KERNEL(Sweep<LevelOperator<__VA_ARGS__>>);            \
  GS_DEVICE_KERNEL(SweepAndDot<LevelOperator<__VA_ARGS__>>)

#define GS_DEVICE_HIERARCHY(T)                 \
  GS_DEVICE_KERNEL(FindLevelScalars<T>);       \
  GS_DEVICE_KERNEL(ScaleFinest<T>);            \
  GS_DEVICE_KERNEL(CoarsenLevel<T>);           \
  GS_DEVICE_CYCLE(ConstantCoefficients<T>, 2); \
  GS_DEVICE_CYCLE(ConstantCoefficients<T>, 3); \
  GS_DEVICE_CYCLE(StoredCoefficients<T>, 2);   \
  GS_DEVICE_CYCLE(StoredCoefficients<T>, 3)

namespace graphsolve {

GS_DEVICE_KERNEL(MeasureTypical);
GS_DEVICE_HIERARCHY(float);
GS_DEVICE_HIERARCHY(double);

}  // namespace graphsolve
