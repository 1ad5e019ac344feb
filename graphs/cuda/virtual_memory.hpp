#pragma once

#include "graphs/cuda/driver_call.hpp"

namespace graphsolve {

/// Reserved addresses on one GPU, and the driver's calls to put memory behind them.
class VirtualMemory {
 public:
  using Allocation = CUmemGenericAllocationHandle;

  /// Releases its allocation. A mapping keeps the memory alive beyond that.
  class Owned {
   public:
    explicit Owned(const VirtualMemory& memory) : memory_(memory) {}
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() {
      if (allocation != 0) memory_.release_(allocation);
    }

    Allocation allocation = 0;

   private:
    const VirtualMemory& memory_;
  };

  /// That GPU must be current, here and in `try_create` and `try_map`.
  VirtualMemory(int ordinal, std::size_t bytes, bool shareable);
  VirtualMemory(const VirtualMemory&) = delete;
  VirtualMemory& operator=(const VirtualMemory&) = delete;
  ~VirtualMemory() { free_(start_, bytes_); }

  int ordinal() const { return properties_.location.id; }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's pointers are integers.
  void* data() const { return reinterpret_cast<void*>(start_); }
  std::size_t granule() const { return granule_; }
  /// The size is rounded up to whole granules.
  std::size_t bytes() const { return bytes_; }

  /// Both return false when memory has run out.
  bool try_create(Allocation& allocation, std::size_t bytes) const;
  bool try_map(Allocation allocation, std::size_t offset, std::size_t bytes) const;
  void unmap(std::size_t offset, std::size_t bytes) const noexcept { unmap_(start_ + offset, bytes); }

 private:
  DriverCall<PFN_cuMemAddressFree_v10020> free_{"cuMemAddressFree"};
  DriverCall<PFN_cuMemCreate_v10020> create_{"cuMemCreate"};
  DriverCall<PFN_cuMemRelease_v10020> release_{"cuMemRelease"};
  DriverCall<PFN_cuMemMap_v10020> map_{"cuMemMap"};
  DriverCall<PFN_cuMemUnmap_v10020> unmap_{"cuMemUnmap"};
  DriverCall<PFN_cuMemSetAccess_v10020> set_access_{"cuMemSetAccess"};

  CUmemAllocationProp properties_{};
  std::size_t granule_ = 0;
  std::size_t bytes_ = 0;
  CUdeviceptr start_ = 0;
};

}  // namespace graphsolve
