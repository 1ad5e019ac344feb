#include "graphs/cuda/launch.cuh"
#include "solver/preconditioners/split/cycle_kernels.hpp"
#include "solver/preconditioners/split/finest_kernels.hpp"
#include "solver/preconditioners/split/grouping_kernels.hpp"
#include "solver/preconditioners/split/k_cycle_kernels.hpp"
#include "solver/preconditioners/split/linking_kernels.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): a template's argument cannot take them
#define GS_DEVICE_COARSENING(Graph)          \
  GS_DEVICE_KERNEL(FindLargestLinks<Graph>); \
  GS_DEVICE_KERNEL(JoinNodes<Graph>);        \
  GS_DEVICE_KERNEL(CountParents<Graph>);     \
  GS_DEVICE_KERNEL(NumberParents<Graph>);    \
  GS_DEVICE_KERNEL(ListChildren<Graph>);     \
  GS_DEVICE_KERNEL(CountLinks<Graph>);       \
  GS_DEVICE_KERNEL(SumLinks<Graph>)

#define GS_DEVICE_FINEST(T, D)                                                                 \
  GS_DEVICE_KERNEL(RestrictToParents<CellResiduals<LevelOperator<StoredCoefficients<T>, D>>>); \
  GS_DEVICE_KERNEL(CorrectCells<LevelOperator<StoredCoefficients<T>, D>>)

#define GS_DEVICE_SPLIT_HIERARCHY(T)                       \
  GS_DEVICE_KERNEL(FindSplitScale<T>);                     \
  GS_DEVICE_KERNEL(ScaleCells<T>);                         \
  GS_DEVICE_COARSENING(CellGraph<T>);                      \
  GS_DEVICE_COARSENING(CoarseGraph<T>);                    \
  GS_DEVICE_FINEST(T, 2);                                  \
  GS_DEVICE_FINEST(T, 3);                                  \
  GS_DEVICE_KERNEL(RestrictToParents<NodeResiduals<T>>);   \
  GS_DEVICE_KERNEL(SweepNodes<T, SweepFrom::first_sweep>); \
  GS_DEVICE_KERNEL(SweepNodes<T, SweepFrom::corrected_x>); \
  GS_DEVICE_KERNEL(SweepNodes<T, SweepFrom::x>);           \
  GS_DEVICE_KERNEL(ResidentLevels<T>);                     \
  GS_DEVICE_KERNEL(MeasureFirstStep<T>);                   \
  GS_DEVICE_KERNEL(TakeFirstStep<T>);                      \
  GS_DEVICE_KERNEL(MeasureSecondStep<T>);                  \
  GS_DEVICE_KERNEL(CombineSteps<T>)
// NOLINTEND(bugprone-macro-parentheses)

namespace graphsolve {

GS_DEVICE_KERNEL(CountThinLayers);
GS_DEVICE_SPLIT_HIERARCHY(float);
GS_DEVICE_SPLIT_HIERARCHY(double);

}  // namespace graphsolve
