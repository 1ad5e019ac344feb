#include "graphs/cuda/launch.cuh"
#include "solver/linalg/real_view.hpp"
#include "solver/linalg/region_kernels.hpp"
#include "solver/linalg/vector_kernels.hpp"
#include "solver/linalg/verdict.hpp"

namespace graphsolve {

GS_DEVICE_KERNEL(Fill);
GS_DEVICE_KERNEL(FillGaps);
GS_DEVICE_KERNEL(Combine);
GS_DEVICE_KERNEL(DotProduct);
GS_DEVICE_KERNEL(MeasureMean<EqualWeights>);
GS_DEVICE_KERNEL(MeasureMean<BlockWeights>);
GS_DEVICE_KERNEL(SubtractMean);
GS_DEVICE_KERNEL(MeasureDistance<EqualWeights>);
GS_DEVICE_KERNEL(MeasureDistance<BlockWeights>);
GS_DEVICE_KERNEL(CopyToFp64<double>);
GS_DEVICE_KERNEL(CopyToFp64<float>);
GS_DEVICE_KERNEL(CopyCells);
GS_DEVICE_KERNEL(CopyRow);
GS_DEVICE_KERNEL(ResetVerdict);
GS_DEVICE_KERNEL(NumberRegions);
GS_DEVICE_KERNEL(LabelRegions);
GS_DEVICE_KERNEL(FindRegionUnit);
GS_DEVICE_KERNEL(SumByRegion);
GS_DEVICE_KERNEL(FinishRegionSums);
GS_DEVICE_KERNEL(SubtractRegionMeans);
GS_DEVICE_KERNEL(MeasureEmptyRows);
GS_DEVICE_KERNEL(ReorderRegions);

}  // namespace graphsolve
