#include "graphs/cuda/launch.cuh"
#include "solver/preconditioners/amg/aggregation_kernels.hpp"
#include "solver/preconditioners/amg/character_kernels.hpp"
#include "solver/preconditioners/amg/classical_kernels.hpp"
#include "solver/preconditioners/amg/guide_kernels.hpp"
#include "solver/preconditioners/amg/lanczos_kernels.hpp"
#include "solver/preconditioners/amg/mode_kernels.hpp"
#include "solver/preconditioners/amg/reordering_kernels.hpp"
#include "solver/preconditioners/amg/rigid_body_kernels.hpp"
#include "solver/preconditioners/amg/transfer_kernels.hpp"
#include "solver/preconditioners/amg/value_kernels.hpp"

#define GS_DEVICE_ALGEBRAIC(T)               \
  GS_DEVICE_KERNEL(SmoothProlongator<T>);    \
  GS_DEVICE_KERNEL(CoarsenMagnitudes<T>);    \
  GS_DEVICE_KERNEL(ScaleEntries<double, T>); \
  GS_DEVICE_KERNEL(SumRows<T>);              \
  GS_DEVICE_KERNEL(SmoothAgain<T>);          \
  GS_DEVICE_KERNEL(InterpolateExtended<T>);  \
  GS_DEVICE_KERNEL(NarrowVector<T>)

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
GS_DEVICE_KERNEL(ListLinks);
GS_DEVICE_KERNEL(WeighBlocks);
GS_DEVICE_KERNEL(WeighRows);
GS_DEVICE_KERNEL(WeighEntries);
GS_DEVICE_KERNEL(CountDependants);
GS_DEVICE_KERNEL(OpenContest);
GS_DEVICE_KERNEL(CompareRanks);
GS_DEVICE_KERNEL(DecideRoles);
GS_DEVICE_KERNEL(NumberKeptRows);
GS_DEVICE_KERNEL(ChooseSources);
GS_DEVICE_KERNEL(ListSources);
GS_DEVICE_KERNEL(Upwind);
GS_DEVICE_KERNEL(CountSigns);
GS_DEVICE_KERNEL(CountDisagreement);
GS_DEVICE_KERNEL(CountFlow);
GS_DEVICE_KERNEL(CountElasticRows);
GS_DEVICE_KERNEL(FillProbe);
GS_DEVICE_KERNEL(MultiplyVector);
GS_DEVICE_KERNEL(NormalisePair);
GS_DEVICE_KERNEL(AdvanceLanczos);
GS_DEVICE_KERNEL(TraceBlocks);
GS_DEVICE_KERNEL(ApplyToPositions);
GS_DEVICE_KERNEL(FillRigidBodyModes);
GS_DEVICE_KERNEL(RelaxMode);
GS_DEVICE_KERNEL(MeasureMode);
GS_DEVICE_KERNEL(OrderByNode);
GS_DEVICE_KERNEL(ChooseGain);
GS_DEVICE_KERNEL(InvertCoarsest);
GS_DEVICE_KERNEL(ScaleEntries<float, float>);
GS_DEVICE_ALGEBRAIC(float);
GS_DEVICE_ALGEBRAIC(double);

}  // namespace graphsolve
