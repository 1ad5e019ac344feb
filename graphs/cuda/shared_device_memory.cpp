#include "graphs/cuda/shared_device_memory.hpp"

#include <fmt/format.h>

#include "graphs/cuda/virtual_memory.hpp"

namespace graphsolve {
namespace {

class SharedDeviceMemory final : public SharedMemory {
 public:
  SharedDeviceMemory(int ordinal, std::size_t bytes)
      : memory_(ordinal, bytes, /*shareable=*/true), owned_(memory_) {
    void* token = nullptr;
    GS_CUDA(cudaMalloc(&token, 1));
    waits_when_freed_.reset(token);
  }
  ~SharedDeviceMemory() override {
    if (!is_mapped_) return;
    waits_when_freed_.reset();
    clean_up_on(memory_.ordinal(), [&] { memory_.unmap(0, memory_.bytes()); });
  }

  bool try_create() { return memory_.try_create(owned_.allocation, memory_.bytes()) && try_map(); }

  bool try_import(int descriptor) {
    const DriverCall<PFN_cuMemImportFromShareableHandle_v10020> open("cuMemImportFromShareableHandle");
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes the descriptor as a pointer.
    void* handle = reinterpret_cast<void*>(static_cast<std::intptr_t>(descriptor));
    return open.succeeded(open(&owned_.allocation, handle, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)) &&
           try_map();
  }

  void* data() const override { return memory_.data(); }
  int export_descriptor() const override {
    const DeviceScope scope(memory_.ordinal());
    const DriverCall<PFN_cuMemExportToShareableHandle_v10020> share("cuMemExportToShareableHandle");
    int descriptor = -1;
    share.check(share(&descriptor, owned_.allocation, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
    return descriptor;
  }

 private:
  bool try_map() { return is_mapped_ = memory_.try_map(owned_.allocation, 0, memory_.bytes()); }

  VirtualMemory memory_;
  VirtualMemory::Owned owned_;
  /// Any of the caller's streams may still use the memory. cudaFree waits for them all, and unlike
  /// cudaDeviceSynchronize it leaves other threads' captures intact.
  Handle<void*, cudaFree> waits_when_freed_;
  bool is_mapped_ = false;
};

}  // namespace

std::unique_ptr<SharedMemory> try_make_shared_device_memory(int ordinal, std::size_t bytes) {
  const DeviceScope scope(ordinal);
  auto memory = std::make_unique<SharedDeviceMemory>(ordinal, bytes);
  return memory->try_create() ? std::move(memory) : nullptr;
}

std::unique_ptr<SharedMemory> try_map_shared_device_memory(int ordinal, int descriptor, std::size_t bytes) {
  const DeviceScope scope(ordinal);
  auto memory = std::make_unique<SharedDeviceMemory>(ordinal, bytes);
  try {
    return memory->try_import(descriptor) ? std::move(memory) : nullptr;
  } catch (const MachineError& error) {
    throw InputError(
        fmt::format("descriptor {} is not an array of {} bytes that was exported from this GPU: {}", descriptor,
                    bytes, error.what()));
  }
}

}  // namespace graphsolve
