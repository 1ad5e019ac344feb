#include "graphs/cuda/launch.cuh"
#include "solver/preconditioners/amg/aggregation_kernels.hpp"
#include "solver/preconditioners/amg/cycle.hpp"
#include "solver/preconditioners/amg/reordering_kernels.hpp"
#include "solver/preconditioners/amg/transfer_kernels.hpp"
#include "solver/preconditioners/amg/value_kernels.hpp"

#define GS_DEVICE_ALGEBRAIC(T)               \
  GS_DEVICE_KERNEL(SmoothProlongator<T>);    \
  GS_DEVICE_KERNEL(CoarsenMagnitudes<T>);    \
  GS_DEVICE_KERNEL(ScaleEntries<double, T>); \
  GS_DEVICE_KERNEL(NarrowVector<T>);         \
  GS_DEVICE_KERNEL(SparseStep<T>);           \
  GS_DEVICE_KERNEL(LastStep<T>);             \
  GS_DEVICE_KERNEL(ApplyInverse<T>);         \
  GS_DEVICE_KERNEL(SmallLevels<T>)

namespace graphsolve {

GS_DEVICE_KERNEL(MeasureScatter);
GS_DEVICE_KERNEL(AdoptLoneNodes);
GS_DEVICE_KERNEL(Renumber);
GS_DEVICE_KERNEL(InvertOrder);
GS_DEVICE_KERNEL(ListReorderedRows);
GS_DEVICE_KERNEL(ReorderValues);
GS_DEVICE_KERNEL(ReorderVector);
GS_DEVICE_KERNEL(CoupleAll);
GS_DEVICE_KERNEL(SetAsideDominantRows);
GS_DEVICE_KERNEL(FindStrongest);
GS_DEVICE_KERNEL(RateCouplings);
GS_DEVICE_KERNEL(Nominate);
GS_DEVICE_KERNEL(SpreadKeys);
GS_DEVICE_KERNEL(Elect);
GS_DEVICE_KERNEL(JoinRoots);
GS_DEVICE_KERNEL(JoinNeighbours);
GS_DEVICE_KERNEL(MarkRoots);
GS_DEVICE_KERNEL(NumberAggregates);
GS_DEVICE_KERNEL(LoadNearNull);
GS_DEVICE_KERNEL(OrthonormaliseAggregates);
GS_DEVICE_KERNEL(ListProlongator);
GS_DEVICE_KERNEL(WeighBySymmetry);
GS_DEVICE_KERNEL(FindInverseRoots);
GS_DEVICE_KERNEL(InvertRowNorms);
GS_DEVICE_KERNEL(ChooseGain);
GS_DEVICE_KERNEL(InvertCoarsest);
GS_DEVICE_KERNEL(ScaleEntries<float, float>);
GS_DEVICE_ALGEBRAIC(float);
GS_DEVICE_ALGEBRAIC(double);

}  // namespace graphsolve
