#include "graphs/cuda/device_range.hpp"

#include <cudaTypedefs.h>
#include <fmt/format.h>

#include "graphs/cuda/handles.hpp"

namespace graphsolve {
namespace {

/// Looked up at run time, so that programs start on a machine with no driver.
template <class Pointer>
class DriverCall {
 public:
  explicit DriverCall(const char* name) : name_(name) {
    constexpr unsigned first_version_with_virtual_memory = 10020;
    void* address = nullptr;
    GS_CUDA(
        cudaGetDriverEntryPointByVersion(name, &address, first_version_with_virtual_memory, cudaEnableDefault));
    if (address == nullptr) throw MachineError(fmt::format("the CUDA driver lacks {}", name));
    function_ = reinterpret_cast<Pointer>(address);
  }

  template <class... Arguments>
  CUresult operator()(Arguments... arguments) const noexcept {
    return function_(arguments...);
  }
  /// False when memory has run out. Other failures throw.
  bool succeeded(CUresult result) const {
    if (result != CUDA_ERROR_OUT_OF_MEMORY) check(result);
    return result == CUDA_SUCCESS;
  }
  // The runtime numbers its errors as the driver does.
  void check(CUresult result) const { check_cuda(static_cast<cudaError_t>(result), name_); }

 private:
  const char* name_;
  Pointer function_ = nullptr;
};

class DeviceRange final : public AddressRange {
 public:
  DeviceRange(int ordinal, cudaStream_t stream, std::size_t bytes) : stream_(stream) {
    properties_.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties_.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties_.location.id = ordinal;
    granularity_.check(granularity_(&granule_, &properties_, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED));
    bytes_ = whole_granules(bytes);
    reserve_.check(reserve_(&start_, bytes_, 0, 0, 0));
  }
  ~DeviceRange() override { free_(start_, bytes_); }

  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's pointers are integers.
  void* data() const override { return reinterpret_cast<void*>(start_); }
  std::size_t granule() const override { return granule_; }

  bool try_map(std::size_t offset, std::size_t bytes) override {
    const DeviceScope scope(properties_.location.id);
    CUmemGenericAllocationHandle memory{};
    if (!create_.succeeded(create_(&memory, bytes, &properties_, 0))) return false;
    const CUresult mapped = map_(start_ + offset, bytes, 0, memory, 0);
    release_(memory);  // The mapping keeps the memory alive.
    if (!map_.succeeded(mapped)) return false;
    const CUmemAccessDesc access{properties_.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    const CUresult opened = set_access_(start_ + offset, bytes, &access, 1);
    if (opened != CUDA_SUCCESS) unmap_(start_ + offset, bytes);
    return set_access_.succeeded(opened);
  }

  void unmap(std::size_t offset, std::size_t bytes) noexcept override {
    if (cudaStreamSynchronize(stream_) != cudaSuccess) clear_cuda_error();
    unmap_(start_ + offset, bytes);
  }

 private:
  DriverCall<PFN_cuMemGetAllocationGranularity_v10020> granularity_{"cuMemGetAllocationGranularity"};
  DriverCall<PFN_cuMemAddressReserve_v10020> reserve_{"cuMemAddressReserve"};
  DriverCall<PFN_cuMemAddressFree_v10020> free_{"cuMemAddressFree"};
  DriverCall<PFN_cuMemCreate_v10020> create_{"cuMemCreate"};
  DriverCall<PFN_cuMemRelease_v10020> release_{"cuMemRelease"};
  DriverCall<PFN_cuMemMap_v10020> map_{"cuMemMap"};
  DriverCall<PFN_cuMemUnmap_v10020> unmap_{"cuMemUnmap"};
  DriverCall<PFN_cuMemSetAccess_v10020> set_access_{"cuMemSetAccess"};

  cudaStream_t stream_;
  CUmemAllocationProp properties_{};
  std::size_t granule_ = 0;
  std::size_t bytes_ = 0;
  CUdeviceptr start_ = 0;
};

}  // namespace

std::unique_ptr<AddressRange> reserve_device_range(int ordinal, cudaStream_t stream, std::size_t bytes) {
  const DeviceScope scope(ordinal);
  return std::make_unique<DeviceRange>(ordinal, stream, bytes);
}

}  // namespace graphsolve
