#include "graphs/cuda/cuda_executor.hpp"

#include "graphs/core/test_hooks.hpp"
#include "graphs/cuda/condition.hpp"
#include "graphs/cuda/device_range.hpp"
#include "graphs/cuda/runners.hpp"

namespace graphsolve {
namespace {

constexpr int first_architecture_with_dependent_launch = 90;

std::size_t free_bytes_on_current_device() {
  std::size_t free = 0;
  std::size_t total = 0;
  GS_CUDA(cudaMemGetInfo(&free, &total));
  return free;
}

cudaError_t allocate_on_current_device(void** memory, std::size_t bytes, MemoryKind kind) {
  if (kind == MemoryKind::managed) return cudaMallocManaged(memory, bytes);
  return kind == MemoryKind::pinned ? cudaMallocHost(memory, bytes) : cudaMalloc(memory, bytes);
}

template <class T>
Handle<T*, cudaFree> allocate_zeroed(cudaStream_t stream) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, sizeof(T));
  if (status == cudaErrorMemoryAllocation) {
    clear_cuda_error();
    throw OutOfMemory(sizeof(T), free_bytes_on_current_device());
  }
  check_cuda(status, "cudaMalloc");
  Handle<T*, cudaFree> owner(static_cast<T*>(memory));
  GS_CUDA(cudaMemsetAsync(memory, 0, sizeof(T), stream));
  GS_CUDA(cudaStreamSynchronize(stream));
  return owner;
}

}  // namespace

CudaExecutor::CudaExecutor(int ordinal)
    : ordinal_(ordinal),
      can_overlap_kernels_(compiled_architecture() >= first_architecture_with_dependent_launch),
      stream_(make_stream()),
      side_stream_(make_stream()),
      reduction_scratch_(allocate_zeroed<ReductionScratch>(stream())),
      control_(allocate_zeroed<RunControl>(stream())) {}

CudaExecutor::~CudaExecutor() { test_hooks::leaked_bytes += held_bytes(); }

std::string CudaExecutor::name() const {
  cudaDeviceProp properties{};
  GS_CUDA(cudaGetDeviceProperties(&properties, ordinal_));
  return properties.name;
}

std::unique_ptr<Runner> CudaExecutor::make_runner(const RunOptions& options) {
  return options.mode == Mode::loop ? make_loop_runner(*this) : make_host_driven_runner(*this, options);
}

void CudaExecutor::run_once(const Program& program) {
  abandon_if_requested();
  launch_program(*this, program);
}

void CudaExecutor::synchronize() {
  const DeviceScope scope(ordinal_);
  if (is_watched()) {
    // Polling instead of blocking lets the host talk to a loop that is running on the device.
    do {
      forward_stop_request();
      beat();
    } while (cudaStreamQuery(stream()) == cudaErrorNotReady);
  }
  GS_CUDA(cudaStreamSynchronize(stream()));
}

void CudaExecutor::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  const DeviceScope scope(ordinal_);
  GS_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()));
  GS_CUDA(cudaStreamSynchronize(stream()));
}

void CudaExecutor::zero(void* memory, std::size_t bytes) {
  const DeviceScope scope(ordinal_);
  GS_CUDA(cudaMemsetAsync(memory, 0, bytes, stream()));
  GS_CUDA(cudaStreamSynchronize(stream()));
}

std::unique_ptr<AddressRange> CudaExecutor::reserve_addresses(std::size_t bytes) {
  return reserve_device_range(ordinal_, stream(), bytes);
}

std::size_t CudaExecutor::device_free_bytes() const {
  const DeviceScope scope(ordinal_);
  return free_bytes_on_current_device();
}

Progress CudaExecutor::progress() {
  Progress value;
  copy_beside_work(&value, &control()->progress, sizeof(value));
  return value;
}

void CudaExecutor::forward_stop_request() {
  const Flag stop = stop_requested() ? 1 : 0;
  if (stop == forwarded_stop_) return;
  copy_beside_work(&control()->stop, &stop, sizeof(stop));
  forwarded_stop_ = stop;
}

void CudaExecutor::copy_beside_work(void* to, const void* from, std::size_t bytes) {
  const DeviceScope scope(ordinal_);
  GS_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, side_stream_.get()));
  GS_CUDA(cudaStreamSynchronize(side_stream_.get()));
}

void* CudaExecutor::try_allocate(std::size_t bytes, MemoryKind kind) {
  const DeviceScope scope(ordinal_);
  void* memory = nullptr;
  const cudaError_t status = allocate_on_current_device(&memory, bytes, kind);
  if (status == cudaErrorMemoryAllocation) {
    clear_cuda_error();
    return nullptr;
  }
  check_cuda(status, "allocating");
  return memory;
}

void CudaExecutor::deallocate(void* memory, MemoryKind kind) noexcept {
  clean_up_on(ordinal_, [&] {
    // Set-up work that uses this memory may still be in flight.
    const cudaError_t waited = cudaStreamSynchronize(stream());
    const cudaError_t freed = kind == MemoryKind::pinned ? cudaFreeHost(memory) : cudaFree(memory);
    if (waited != cudaSuccess || freed != cudaSuccess) clear_cuda_error();
  });
}

}  // namespace graphsolve
