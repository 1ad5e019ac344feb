#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <type_traits>

#include "graphs/cuda/device_scope.hpp"
#include "graphsolve/errors.hpp"

/// It throws MachineError, naming the call, unless it succeeds.
#define GS_CUDA(call) ::graphsolve::check_cuda((call), #call)

namespace graphsolve {

void check_cuda(cudaError_t status, const char* call);

/// Drops an error that has been dealt with, so that the host program's next check does not see it.
void clear_cuda_error() noexcept;

/// Owns a CUDA object, and destroys it on the GPU that was current when it was handed over.
template <class Pointer, auto Destroy>
class Handle {
 public:
  Handle() = default;
  explicit Handle(Pointer object) : owner_(object, Deleter{current_gpu()}) {}

  Pointer get() const { return owner_.get(); }
  explicit operator bool() const { return owner_ != nullptr; }
  Pointer release() { return owner_.release(); }
  void reset() { owner_.reset(); }
  void reset(Pointer object) { *this = Handle(object); }

 private:
  struct Deleter {
    int ordinal;

    void operator()(Pointer object) const noexcept {
      clean_up_on(ordinal, [&] { static_cast<void>(Destroy(object)); });
    }
  };

  std::unique_ptr<std::remove_pointer_t<Pointer>, Deleter> owner_{nullptr, Deleter{0}};
};

using Stream = Handle<cudaStream_t, cudaStreamDestroy>;
using Event = Handle<cudaEvent_t, cudaEventDestroy>;
using Graph = Handle<cudaGraph_t, cudaGraphDestroy>;
using GraphExec = Handle<cudaGraphExec_t, cudaGraphExecDestroy>;

/// A stream that does not synchronise with the default stream.
Stream make_stream();
/// The event can order streams, but cannot time them.
Event make_event();
/// Orders the later work of `to` after what `from` has been given so far. `event` is free again at once.
void hand_over(cudaStream_t from, cudaStream_t to, const Event& event);

/// A stream capture that ends even if an exception passes through, so that the stream stays usable.
class Capture {
 public:
  /// This one captures into a new graph.
  explicit Capture(cudaStream_t stream);
  /// This one captures into the body of a loop in `root`. If CUDA invalidates the capture it frees the body but
  /// leaves `root` pointing to it, and destroying `root` would crash; `root` is then given up.
  Capture(cudaStream_t stream, cudaGraph_t body, Graph& root);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

  /// It returns the new graph, or nothing for a loop's body, which its node owns.
  Graph finish();

 private:
  cudaError_t end(Graph& graph) noexcept;

  cudaStream_t stream_;
  Graph* root_ = nullptr;
  bool open_ = true;
};

}  // namespace graphsolve
