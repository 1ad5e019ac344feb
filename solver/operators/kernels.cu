#include "graphs/cuda/launch.cuh"
#include "solver/operators/csr/csr_import_kernels.hpp"
#include "solver/operators/csr/csr_rows.hpp"
#include "solver/operators/row_kernels.hpp"

namespace graphsolve {

GS_DEVICE_KERNEL(StoreDirection<double>);
GS_DEVICE_KERNEL(StoreDirection<float>);
GS_DEVICE_KERNEL(FreshResidual<StoredProduct>);
GS_DEVICE_KERNEL(NarrowIndices);
GS_DEVICE_KERNEL(RestoreZeroSums);
GS_DEVICE_KERNEL(CheckOffsets);
GS_DEVICE_KERNEL(InspectColumns);
GS_DEVICE_ROW_KERNELS(CsrRows);

}  // namespace graphsolve
