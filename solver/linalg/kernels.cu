#include "graphs/cuda/launch.cuh"
#include "solver/operators/csr/csr_import_kernels.hpp"
#include "solver/operators/row_kernels.hpp"
#include "solver/linalg/vector_kernels.hpp"
#include "solver/linalg/weights.hpp"

namespace graphsolve {

GS_DEVICE_KERNEL(Fill);
GS_DEVICE_KERNEL(Combine);
GS_DEVICE_KERNEL(DotProduct);
GS_DEVICE_KERNEL(MeasureMean<EqualWeights>);
GS_DEVICE_KERNEL(MeasureMean<BlockWeights>);
GS_DEVICE_KERNEL(SubtractMean);
GS_DEVICE_KERNEL(MeasureDistance<EqualWeights>);
GS_DEVICE_KERNEL(MeasureDistance<BlockWeights>);
GS_DEVICE_KERNEL(Invert);
GS_DEVICE_KERNEL(StoreDirection<double>);
GS_DEVICE_KERNEL(StoreDirection<float>);
GS_DEVICE_KERNEL(CopyToFp64<double>);
GS_DEVICE_KERNEL(CopyToFp64<float>);
GS_DEVICE_KERNEL(CopyCells);
GS_DEVICE_KERNEL(FreshResidual<StoredProduct>);
GS_DEVICE_KERNEL(NarrowIndices);
GS_DEVICE_KERNEL(CheckOffsets);
GS_DEVICE_KERNEL(InspectRows);
GS_DEVICE_ROW_KERNELS(CsrRows);

}  // namespace graphsolve
