#include "graphs/cuda/launch.cuh"
#include "solver/preconditioners/amg/cycle.hpp"

#define GS_DEVICE_STEPS(...)                   \
  GS_DEVICE_KERNEL(SparseStep<__VA_ARGS__>);   \
  GS_DEVICE_KERNEL(DiagonalStep<__VA_ARGS__>); \
  GS_DEVICE_KERNEL(ApplyInverse<__VA_ARGS__>); \
  GS_DEVICE_KERNEL(SmallLevels<__VA_ARGS__>)

#define GS_DEVICE_CYCLE(T)            \
  GS_DEVICE_STEPS(T);                 \
  GS_DEVICE_KERNEL(BlockStep<T>);     \
  GS_DEVICE_KERNEL(LastBlockStep<T>); \
  GS_DEVICE_KERNEL(LastStep<T>);      \
  GS_DEVICE_KERNEL(LastDiagonalStep<T>)

namespace graphsolve {

GS_DEVICE_CYCLE(float);
GS_DEVICE_CYCLE(double);
GS_DEVICE_STEPS(float, RowPack<float>);
GS_DEVICE_KERNEL(UnpackResults);

}  // namespace graphsolve
