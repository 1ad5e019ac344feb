#include "graphs/cuda/launch.cuh"
#include "solver/linalg/block_kernels.hpp"
#include "solver/linalg/diagonals.hpp"
#include "solver/linalg/pattern_kernels.hpp"
#include "solver/linalg/prefix_sum_kernels.hpp"
#include "solver/linalg/product_kernels.hpp"
#include "solver/linalg/scaled_residual_kernels.hpp"
#include "solver/linalg/traits_kernels.hpp"

namespace graphsolve {

GS_DEVICE_KERNEL(FillIndices);
GS_DEVICE_KERNEL(SumChunks);
GS_DEVICE_KERNEL(ScanChunks);
GS_DEVICE_KERNEL(ListLabels);
GS_DEVICE_KERNEL(SpreadToColumns);
GS_DEVICE_KERNEL(MeasureRows);
GS_DEVICE_KERNEL(CutRows);
GS_DEVICE_KERNEL(SortRows);
GS_DEVICE_KERNEL(FindProductColumns);
GS_DEVICE_KERNEL(MarkProductColumns);
GS_DEVICE_KERNEL(MultiplyRows<double, float>);
GS_DEVICE_KERNEL(MultiplyRows<float, double>);
GS_DEVICE_KERNEL(MultiplyRows<double, double>);
GS_DEVICE_KERNEL(TransposeRows<float>);
GS_DEVICE_KERNEL(TransposeRows<double>);
GS_DEVICE_KERNEL(LabelNodes);
GS_DEVICE_KERNEL(ExpandBlocks);
GS_DEVICE_KERNEL(CountStrayEntries);
GS_DEVICE_KERNEL(MultiplyByBlocks<double, float>);
GS_DEVICE_KERNEL(MultiplyByBlocks<float, double>);
GS_DEVICE_KERNEL(MultiplyByBlocks<double, double>);
GS_DEVICE_KERNEL(FindDiagonals);
GS_DEVICE_KERNEL(ScaleIntoDiagonals<float>);
GS_DEVICE_KERNEL(ScaleIntoDiagonals<double>);
GS_DEVICE_KERNEL(PackVectors<float>);
GS_DEVICE_KERNEL(PackVectors<double>);
GS_DEVICE_KERNEL(SurveyRows);
GS_DEVICE_KERNEL(InvertDiagonalRoots);
GS_DEVICE_KERNEL(MeasureAsymmetry);
GS_DEVICE_KERNEL(MeasureScaledResidual);

}  // namespace graphsolve
