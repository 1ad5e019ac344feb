#include "graphs/cuda/handles.hpp"

#include <fmt/format.h>

#include <string_view>
#include <tuple>

namespace graphsolve {

void check_cuda(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  clear_cuda_error();
  const std::string_view text = call;
  throw MachineError(fmt::format("{} failed: {} ({})", text.substr(0, text.find('(')),
                                 cudaGetErrorString(status), cudaGetErrorName(status)));
}

void clear_cuda_error() noexcept { static_cast<void>(cudaGetLastError()); }

Stream make_stream() {
  cudaStream_t stream = nullptr;
  GS_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return Stream(stream);
}

Event make_event() {
  cudaEvent_t event = nullptr;
  GS_CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  return Event(event);
}

void hand_over(cudaStream_t from, cudaStream_t to, const Event& event) {
  GS_CUDA(cudaEventRecord(event.get(), from));
  GS_CUDA(cudaStreamWaitEvent(to, event.get()));
}

// Thread-local mode leaves other threads free to allocate and to wait for their own streams.
Capture::Capture(cudaStream_t stream) : stream_(stream) {
  GS_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
}

Capture::Capture(cudaStream_t stream, cudaGraph_t body, Graph& root) : stream_(stream), root_(&root) {
  GS_CUDA(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0, cudaStreamCaptureModeThreadLocal));
}

Capture::~Capture() {
  Graph abandoned;
  if (open_ && end(abandoned) != cudaSuccess) clear_cuda_error();
}

Graph Capture::finish() {
  Graph graph;
  check_cuda(end(graph), "cudaStreamEndCapture");
  return graph;
}

cudaError_t Capture::end(Graph& graph) noexcept {
  open_ = false;
  cudaGraph_t captured = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream_, &captured);
  if (status == cudaSuccess && root_ == nullptr) graph.reset(captured);
  const bool is_about_the_capture =
      status >= cudaErrorStreamCaptureUnsupported && status <= cudaErrorStreamCaptureWrongThread;
  if (is_about_the_capture && root_ != nullptr) std::ignore = root_->release();
  return status;
}

}  // namespace graphsolve
