#include "graphs/cuda/cuda_executor.hpp"

#include "graphs/core/test_hooks.hpp"
#include "graphs/cuda/condition.hpp"
#include "graphs/cuda/device_range.hpp"
#include "graphs/cuda/runners.hpp"
#include "graphs/ranks/network.hpp"

namespace graphsolve {
namespace {

constexpr int first_architecture_with_dependent_launch = 90;

cudaError_t allocate_unordered(void** memory, std::size_t bytes, MemoryKind kind) {
  if (kind == MemoryKind::managed) return cudaMallocManaged(memory, bytes);
  return kind == MemoryKind::pinned ? cudaMallocHost(memory, bytes) : cudaMalloc(memory, bytes);
}

template <class T>
Handle<T*, cudaFree> allocate_zeroed(cudaStream_t stream, const OrderedMemory& pooled) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, sizeof(T));
  if (allocated_or_null(status, memory) == nullptr) throw OutOfMemory(sizeof(T), pooled.free_bytes());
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
      memory_(ordinal, stream(), side_stream_.get()),
      reduction_scratch_(allocate_zeroed<ReductionScratch>(stream(), memory_)),
      control_(allocate_zeroed<RunControl>(stream(), memory_)) {}

CudaExecutor::~CudaExecutor() { test_hooks::leaked_bytes += held_bytes(); }

std::string CudaExecutor::name() const {
  cudaDeviceProp properties{};
  GS_CUDA(cudaGetDeviceProperties(&properties, ordinal_));
  return properties.name;
}

std::unique_ptr<Runner> CudaExecutor::make_runner(const RunOptions& options) {
  const Mode mode = network() != nullptr ? network()->mode_for(options.mode) : options.mode;
  return mode == Mode::loop ? make_loop_runner(*this)
                            : make_host_driven_runner(*this, {mode, options.check_every});
}

void CudaExecutor::make_second_branch() {
  // The branch's few blocks must not queue behind a kernel that fills the card.
  int highest = 0;
  GS_CUDA(cudaDeviceGetStreamPriorityRange(nullptr, &highest));
  cudaStream_t made = nullptr;
  GS_CUDA(cudaStreamCreateWithPriority(&made, cudaStreamNonBlocking, highest));
  second_branch_ = {Stream(made), make_event()};
}

void CudaExecutor::run_once(const Program& program) {
  abandon_if_requested();
  if (program.empty()) return;
  has_set_up_in_flight_ = true;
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
  wait_for_stream();
}

void CudaExecutor::wait_for_stream() {
  GS_CUDA(cudaStreamSynchronize(stream()));
  has_set_up_in_flight_ = false;
  interop_.note_idle_stream();
}

void CudaExecutor::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  const DeviceScope scope(ordinal_);
  GS_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()));
  wait_for_stream();
}

void CudaExecutor::zero(void* memory, std::size_t bytes) {
  const DeviceScope scope(ordinal_);
  GS_CUDA(cudaMemsetAsync(memory, 0, bytes, stream()));
  wait_for_stream();
}

std::unique_ptr<AddressRange> CudaExecutor::reserve_addresses(std::size_t bytes) {
  return reserve_device_range(ordinal_, stream(), bytes);
}

std::size_t CudaExecutor::device_free_bytes() const {
  const DeviceScope scope(ordinal_);
  return memory_.free_bytes();
}

Progress CudaExecutor::progress() {
  Progress value;
  copy_beside_work(&value, &control()->progress, sizeof(value));
  return value;
}

void CudaExecutor::forward_stop_request() {
  const Flag stop = stop_requested() ? 1 : 0;
  if (stop == forwarded_stop_) return;
  copy_beside_work(stop_word(), &stop, sizeof(stop));
  forwarded_stop_ = stop;
}

void CudaExecutor::copy_beside_work(void* to, const void* from, std::size_t bytes) {
  const DeviceScope scope(ordinal_);
  GS_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, side_stream_.get()));
  GS_CUDA(cudaStreamSynchronize(side_stream_.get()));
}

void* CudaExecutor::try_allocate(std::size_t bytes, MemoryKind kind) {
  const DeviceScope scope(ordinal_);
  if (void* memory = try_allocate_once(bytes, kind)) return memory;
  trim_memory();
  return try_allocate_once(bytes, kind);
}

void* CudaExecutor::try_allocate_once(std::size_t bytes, MemoryKind kind) {
  if (kind == MemoryKind::device) return memory_.try_allocate(bytes);
  void* memory = nullptr;
  const cudaError_t status = allocate_unordered(&memory, bytes, kind);
  return allocated_or_null(status, memory);
}

void CudaExecutor::deallocate(void* memory, MemoryKind kind) noexcept {
  clean_up_on(ordinal_, [&] {
    if (kind == MemoryKind::device) {
      interop_.come_after_enqueued();
      memory_.free(memory);
      return;
    }
    // Set-up work that uses this memory may still be in flight.
    const cudaError_t waited = cudaStreamSynchronize(stream());
    const cudaError_t freed = kind == MemoryKind::pinned ? cudaFreeHost(memory) : cudaFree(memory);
    if (waited != cudaSuccess || freed != cudaSuccess) clear_cuda_error();
  });
}

void CudaExecutor::destroy_retired() {
  const DeviceScope scope(ordinal_);
  retired_graphs_.destroy();
  memory_.free_retired();
}

void CudaExecutor::trim_memory() noexcept {
  clean_up_on(ordinal_, [&] {
    retired_graphs_.destroy();
    memory_.trim();
  });
}

}  // namespace graphsolve
