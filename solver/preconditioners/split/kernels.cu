#include "graphs/cuda/launch.cuh"
#include "solver/preconditioners/split/block_kernels.hpp"
#include "solver/preconditioners/split/finest_cycle_kernels.hpp"
#include "solver/preconditioners/split/finest_kernels.hpp"
#include "solver/preconditioners/split/grouping_kernels.hpp"
#include "solver/preconditioners/split/k_cycle_kernels.hpp"
#include "solver/preconditioners/split/linking_kernels.hpp"
#include "solver/preconditioners/split/table_kernels.hpp"
#include "solver/preconditioners/split/tile_kernels.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): a template's argument cannot take them
#define GS_DEVICE_SPLIT_REFRESH(T)                            \
  GS_DEVICE_KERNEL(ScaleCells<T>);                            \
  GS_DEVICE_KERNEL(SplitBlocks<T>);                           \
  GS_DEVICE_KERNEL(NumberCells<T>);                           \
  GS_DEVICE_KERNEL(CountLinks<CellGraph<T>, CellFamilies>);   \
  GS_DEVICE_KERNEL(SumLinks<CellGraph<T>, CellFamilies>);     \
  GS_DEVICE_KERNEL(FindLargestLinks<T>);                      \
  GS_DEVICE_KERNEL(JoinNodes<T>);                             \
  GS_DEVICE_KERNEL(CountParents<T>);                          \
  GS_DEVICE_KERNEL(NumberParents<T>);                         \
  GS_DEVICE_KERNEL(ListChildren<T>);                          \
  GS_DEVICE_KERNEL(SortChildren<T>);                          \
  GS_DEVICE_KERNEL(PostRows<T>);                              \
  GS_DEVICE_KERNEL(TakeRows<T>);                              \
  GS_DEVICE_KERNEL(CountLinks<CoarseGraph<T>, NodeFamilies>); \
  GS_DEVICE_KERNEL(SumLinks<CoarseGraph<T>, NodeFamilies>)

#define GS_DEVICE_FINEST(T, D)                            \
  GS_DEVICE_KERNEL(SmoothFromZero<FinestOperator<T, D>>); \
  GS_DEVICE_KERNEL(CellResiduals<FinestOperator<T, D>>);  \
  GS_DEVICE_KERNEL(Sweep<FinestOperator<T, D>>)

#define GS_DEVICE_SPLIT_CYCLE(T)                       \
  GS_DEVICE_FINEST(T, 2);                              \
  GS_DEVICE_FINEST(T, 3);                              \
  GS_DEVICE_KERNEL(RestrictBlocks<T>);                 \
  GS_DEVICE_KERNEL(CorrectBlocks<T>);                  \
  GS_DEVICE_KERNEL(MeasureCycle<T>);                   \
  GS_DEVICE_KERNEL(SweepFromZero<T, T>);               \
  GS_DEVICE_KERNEL(StoreResiduals<T>);                 \
  GS_DEVICE_KERNEL(SumChildren<T>);                    \
  GS_DEVICE_KERNEL(StoreCorrected<T>);                 \
  GS_DEVICE_KERNEL(RestrictResiduals<T, T>);           \
  GS_DEVICE_KERNEL(SweepNodes<T, NodeValues<T>>);      \
  GS_DEVICE_KERNEL(SweepNodes<T, CorrectedValues<T>>); \
  GS_DEVICE_KERNEL(TabulateCycle<T>);                  \
  GS_DEVICE_KERNEL(ApplyTable<T>);                     \
  GS_DEVICE_KERNEL(MeasureFirstStep<T>);               \
  GS_DEVICE_KERNEL(MeasureSecondStep<T>);              \
  GS_DEVICE_KERNEL(CombineSteps<T>)
// NOLINTEND(bugprone-macro-parentheses)

namespace graphsolve {

GS_DEVICE_KERNEL(CountThinLayers);
GS_DEVICE_KERNEL(FindSplitScale);
GS_DEVICE_KERNEL(CountItems);
GS_DEVICE_KERNEL(ClearUnusedSlots);
GS_DEVICE_KERNEL(TakeCounts);
GS_DEVICE_KERNEL(ClampOffsets);
GS_DEVICE_KERNEL(ListItems);
GS_DEVICE_KERNEL(IndexBuiltNodes);
GS_DEVICE_KERNEL(IndexStoredNodes);
GS_DEVICE_SPLIT_REFRESH(float);
GS_DEVICE_SPLIT_REFRESH(double);
GS_DEVICE_SPLIT_CYCLE(float);
GS_DEVICE_SPLIT_CYCLE(double);

}  // namespace graphsolve
