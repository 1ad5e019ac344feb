#include "graphs/cuda/device_range.hpp"

#include "graphs/cuda/virtual_memory.hpp"

namespace graphsolve {
namespace {

class DeviceRange final : public AddressRange {
 public:
  DeviceRange(int ordinal, cudaStream_t stream, std::size_t bytes)
      : stream_(stream), memory_(ordinal, bytes, /*shareable=*/false) {}

  void* data() const override { return memory_.data(); }
  std::size_t granule() const override { return memory_.granule(); }

  bool try_map(std::size_t offset, std::size_t bytes) override {
    const DeviceScope scope(memory_.ordinal());
    VirtualMemory::Owned piece(memory_);
    return memory_.try_create(piece.allocation, bytes) && memory_.try_map(piece.allocation, offset, bytes);
  }

  void unmap(std::size_t offset, std::size_t bytes) noexcept override {
    clean_up_on(memory_.ordinal(), [&] {
      if (cudaStreamSynchronize(stream_) != cudaSuccess) clear_cuda_error();
      memory_.unmap(offset, bytes);
    });
  }

 private:
  cudaStream_t stream_;
  VirtualMemory memory_;
};

}  // namespace

std::unique_ptr<AddressRange> reserve_device_range(int ordinal, cudaStream_t stream, std::size_t bytes) {
  const DeviceScope scope(ordinal);
  return std::make_unique<DeviceRange>(ordinal, stream, bytes);
}

}  // namespace graphsolve
