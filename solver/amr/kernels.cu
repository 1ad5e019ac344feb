#include "graphs/cuda/launch.cuh"
#include "solver/amr/cycle_kernels.hpp"
#include "solver/amr/defect_kernels.hpp"
#include "solver/amr/estimate_kernels.hpp"
#include "solver/amr/search_kernels.hpp"
#include "solver/amr/setup_kernels.hpp"
#include "solver/operators/row_kernels.hpp"

namespace graphsolve {

// These kernels evaluate formulas, which takes more than the usual 64 registers.
template <>
inline constexpr int detail::resident_blocks<SurveyBlocks> = 2;
template <>
inline constexpr int detail::resident_blocks<SearchBlocks> = 2;
template <>
inline constexpr int detail::resident_blocks<EstimateLeaves> = 2;
template <>
inline constexpr int detail::resident_blocks<MeasureDefect> = 2;

GS_DEVICE_KERNEL(SampleLeaves);
GS_DEVICE_KERNEL(AddLeafWallTerm);
GS_DEVICE_KERNEL(MeasureLevelFaces);
GS_DEVICE_KERNEL(AverageDown);
GS_DEVICE_KERNEL(GatherRoot);
GS_DEVICE_KERNEL(GatherRootFaces);
GS_DEVICE_ROW_KERNELS(CompositeRows);

GS_DEVICE_KERNEL(RestrictAndSweep);
GS_DEVICE_KERNEL(RestrictToRoot);
GS_DEVICE_KERNEL(ScatterRoot);
GS_DEVICE_KERNEL(SweepLevel<false>);
GS_DEVICE_KERNEL(SweepLevel<true>);
GS_DEVICE_KERNEL(KeepLeavesAndDot);

GS_DEVICE_KERNEL(ClearSurveys);
GS_DEVICE_KERNEL(SurveyBlocks);
GS_DEVICE_KERNEL(SearchBlocks);
GS_DEVICE_KERNEL(PickChangedBlocks);
GS_DEVICE_KERNEL(EstimateFromSurveys);
GS_DEVICE_KERNEL(EstimateLeaves);
GS_DEVICE_KERNEL(MeasureDefect);
GS_DEVICE_KERNEL(MeasureLargest);

}  // namespace graphsolve
