#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <type_traits>

#include "graphsolve/errors.hpp"

/// Throws MachineError, naming the call, unless it succeeds.
#define GS_CUDA(call) ::graphsolve::check_cuda((call), #call)

namespace graphsolve {

void check_cuda(cudaError_t status, const char* call);

/// Drops an error that has been dealt with, so that the host program's next check does not see it.
void clear_cuda_error() noexcept;

/// While it lives, this thread may allocate and wait even if the caller has a capture open, here or on another
/// thread. Our work is on streams of our own, so it does not belong in that capture.
class RelaxedCapture {
 public:
  RelaxedCapture() noexcept { exchange(); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { exchange(); }

 private:
  void exchange() noexcept {
    if (cudaThreadExchangeStreamCaptureMode(&mode_) != cudaSuccess) clear_cuda_error();
  }

  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

template <auto Destroy>
struct HandleDeleter {
  template <class T>
  void operator()(T* handle) const noexcept {
    const RelaxedCapture relaxed;
    // A destructor has nobody to tell; a sticky error comes back from the next checked call.
    static_cast<void>(Destroy(handle));
  }
};

template <class Pointer, auto Destroy>
using Handle = std::unique_ptr<std::remove_pointer_t<Pointer>, HandleDeleter<Destroy>>;

using Stream = Handle<cudaStream_t, cudaStreamDestroy>;
using Event = Handle<cudaEvent_t, cudaEventDestroy>;
using Graph = Handle<cudaGraph_t, cudaGraphDestroy>;
using GraphExec = Handle<cudaGraphExec_t, cudaGraphExecDestroy>;

/// A stream that does not synchronise with the default stream.
Stream make_stream();
/// For ordering only.
Event make_event();

/// Makes a GPU current, and puts the caller's back afterwards. It relaxes captures too.
class DeviceScope {
 public:
  explicit DeviceScope(int ordinal);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  RelaxedCapture relaxed_;
  int ordinal_;
  int previous_ = 0;
};

/// A stream capture that ends even if an exception passes through, so that the stream stays usable.
class Capture {
 public:
  /// Into a new graph.
  explicit Capture(cudaStream_t stream);
  /// Into the body of a loop in `root`. If CUDA invalidates the capture it frees the body but leaves `root`
  /// pointing to it, and destroying `root` would crash; `root` is then given up.
  Capture(cudaStream_t stream, cudaGraph_t body, Graph& root);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

  /// The new graph; empty when capturing into a body, which its node owns.
  Graph finish();

 private:
  cudaError_t end(Graph& graph) noexcept;

  cudaStream_t stream_;
  Graph* root_ = nullptr;
  bool open_ = true;
};

}  // namespace graphsolve
