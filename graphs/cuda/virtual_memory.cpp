#include "graphs/cuda/virtual_memory.hpp"

namespace graphsolve {

VirtualMemory::VirtualMemory(int ordinal, std::size_t bytes, bool shareable) {
  properties_.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties_.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties_.location.id = ordinal;
  if (shareable) properties_.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  const DriverCall<PFN_cuMemGetAllocationGranularity_v10020> granularity("cuMemGetAllocationGranularity");
  const DriverCall<PFN_cuMemAddressReserve_v10020> reserve("cuMemAddressReserve");
  granularity.check(granularity(&granule_, &properties_, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED));
  bytes_ = (bytes + granule_ - 1) / granule_ * granule_;
  reserve.check(reserve(&start_, bytes_, 0, 0, 0));
}

bool VirtualMemory::try_create(Allocation& allocation, std::size_t bytes) const {
  return create_.succeeded(create_(&allocation, bytes, &properties_, 0));
}

bool VirtualMemory::try_map(Allocation allocation, std::size_t offset, std::size_t bytes) const {
  if (!map_.succeeded(map_(start_ + offset, bytes, 0, allocation, 0))) return false;
  const CUmemAccessDesc access{properties_.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  const CUresult opened = set_access_(start_ + offset, bytes, &access, 1);
  if (opened != CUDA_SUCCESS) unmap(offset, bytes);
  return set_access_.succeeded(opened);
}

}  // namespace graphsolve
