#include "graphs/cuda/cuda_interop.hpp"

#include <fmt/format.h>

#include "graphs/cpu/host_access.hpp"
#include "graphs/cuda/runtime.hpp"
#include "graphs/cuda/shared_device_memory.hpp"
#include "graphs/cuda/step_launcher.hpp"

namespace graphsolve {
namespace {

/// The GPU must be current.
bool has_open_capture(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  GS_CUDA(cudaStreamIsCapturing(stream, &status));
  return status != cudaStreamCaptureStatusNone;
}

}  // namespace

CudaInterop::CudaInterop(CudaExecutor& executor)
    : executor_(executor), handover_(make_event()), enqueued_work_(make_event()) {}

Residence CudaInterop::residence_of(const void* pointer) const {
  const ContextScope scope(executor_.ordinal());
  cudaPointerAttributes attributes{};
  GS_CUDA(cudaPointerGetAttributes(&attributes, pointer));
  if (attributes.type == cudaMemoryTypeManaged) return Residence::managed;
  // CUDA does not know the memory of a cudaMallocAsync in a capture until the graph runs, but it has reserved
  // the addresses.
  if (attributes.type == cudaMemoryTypeUnregistered && host_access_to(pointer) == HostAccess::reserved)
    return Residence::device;
  if (attributes.type != cudaMemoryTypeDevice) {
    return attributes.type == cudaMemoryTypeHost && attributes.devicePointer == pointer ? Residence::pinned
                                                                                        : Residence::pageable;
  }
  if (attributes.device != executor_.ordinal()) {
    throw InputError(fmt::format("an array is on gpu:{}, but the solver runs on gpu:{}", attributes.device,
                                 executor_.ordinal()));
  }
  return Residence::device;
}

void CudaInterop::prefetch(const void* memory, std::size_t bytes, Residence to, StreamHandle stream) {
  const DeviceScope scope(executor_.ordinal());
  int migrates = 0;
  GS_CUDA(cudaDeviceGetAttribute(&migrates, cudaDevAttrConcurrentManagedAccess, executor_.ordinal()));
  if (migrates == 0) return;  // There, every launch moves all managed memory.
  cudaMemLocation place{};
  place.type = to == Residence::device ? cudaMemLocationTypeDevice : cudaMemLocationTypeHost;
  place.id = executor_.ordinal();
  if (to == Residence::device) GS_CUDA(cudaMemAdvise(memory, bytes, cudaMemAdviseSetPreferredLocation, place));
  GS_CUDA(cudaMemPrefetchAsync(memory, bytes, place, 0, stream));
}

void CudaInterop::come_after(StreamHandle stream) {
  const DeviceScope scope(executor_.ordinal());
  if (has_open_capture(stream)) refuse_to_wait_in_capture();
  hand_over(stream, executor_.stream(), handover_);
  come_after_enqueued();
}

void CudaInterop::come_after_enqueued() {
  if (enqueued_ != Enqueued::unordered) return;
  GS_CUDA(cudaStreamWaitEvent(executor_.stream(), enqueued_work_.get()));
  enqueued_ = Enqueued::before_own_work;
}

void CudaInterop::note_idle_stream() {
  if (enqueued_ == Enqueued::before_own_work) enqueued_ = Enqueued::finished;
}

void CudaInterop::wait_for_enqueued() {
  const DeviceScope scope(executor_.ordinal());
  GS_CUDA(cudaEventSynchronize(enqueued_work_.get()));
}

bool CudaInterop::is_capturing(StreamHandle stream) const {
  const ContextScope scope(executor_.ordinal());
  return has_open_capture(stream);
}

void CudaInterop::add_to_capture(StreamHandle stream, GraphCounts& counts,
                                 const std::function<Program()>& record) {
  const DeviceScope scope(executor_.ordinal());
  const Program program = record();
  // A graph cannot be ordered after work outside its capture, so any set-up that it needs must end first.
  if (executor_.has_set_up_in_flight()) executor_.synchronize();
  executor_.check_in_for(program);
  executor_.memory().note_capture();
  StepLauncher::add_to_capture(executor_, stream, counts, program);
}

void CudaInterop::launch(StreamHandle stream, const Program& program) {
  const DeviceScope scope(executor_.ordinal());
  enqueue(stream, [&] { StepLauncher(executor_, stream).launch(program); });
}

void CudaInterop::enqueue(StreamHandle stream, const std::function<void()>& start) {
  if (enqueued_ != Enqueued::finished) GS_CUDA(cudaStreamWaitEvent(stream, enqueued_work_.get()));
  if (executor_.has_set_up_in_flight()) hand_over(executor_.stream(), stream, handover_);
  const auto mark_the_end = [&] {
    enqueued_ = Enqueued::unordered;
    return cudaEventRecord(enqueued_work_.get(), stream);
  };
  try {
    start();
  } catch (...) {
    // The steps that did start still use the executor's memory.
    if (mark_the_end() != cudaSuccess) clear_cuda_error();
    throw;
  }
  check_cuda(mark_the_end(), "cudaEventRecord");
}

std::unique_ptr<SharedMemory> CudaInterop::make_shared_memory(std::size_t bytes) {
  auto memory = try_make_shared_device_memory(executor_.ordinal(), bytes);
  if (memory) return memory;
  executor_.trim_memory();
  memory = try_make_shared_device_memory(executor_.ordinal(), bytes);
  if (!memory) throw OutOfMemory(bytes, executor_.free_bytes());
  return memory;
}

std::unique_ptr<SharedMemory> CudaInterop::map_shared_memory(int descriptor, std::size_t bytes) {
  auto memory = try_map_shared_device_memory(executor_.ordinal(), descriptor, bytes);
  if (!memory) throw OutOfMemory(bytes, executor_.free_bytes());
  return memory;
}

}  // namespace graphsolve
