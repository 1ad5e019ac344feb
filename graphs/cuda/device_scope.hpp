#pragma once

#include <cuda_runtime_api.h>

struct CUctx_st;

namespace graphsolve {

/// Notes that CUDA has started in this process, which makes it unusable in forked children.
void note_cuda_started();
/// It says why this process cannot use CUDA after a fork, or returns null if it can.
const char* fork_obstacle();

/// The calling thread's GPU. Asking makes no context.
int current_gpu() noexcept;

/// Makes a GPU current, and puts the caller's context, or the lack of one, back afterwards. Nearly every call
/// to the CUDA runtime needs that, because a thread without a context would make one on GPU 0.
class ContextScope {
 public:
  explicit ContextScope(int ordinal);
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope();

 private:
  CUctx_st* previous_ = nullptr;
  bool has_switched_ = false;
};

/// A ContextScope in which this thread may also allocate and wait, even if the caller has a capture open, here
/// or on another thread. Our work is on streams of our own, so it does not belong in that capture.
class DeviceScope {
 public:
  explicit DeviceScope(int ordinal) : context_(ordinal) { exchange_capture_mode(); }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() { exchange_capture_mode(); }

 private:
  void exchange_capture_mode() noexcept;

  ContextScope context_;
  cudaStreamCaptureMode capture_mode_ = cudaStreamCaptureModeRelaxed;
};

/// Runs `work` in a DeviceScope and drops any error, since a destructor has nobody to tell. An error that
/// sticks comes back from the next checked call.
template <class Work>
void clean_up_on(int ordinal, const Work& work) noexcept {
  try {
    const DeviceScope scope(ordinal);
    work();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the comment above says why.
  }
}

}  // namespace graphsolve
