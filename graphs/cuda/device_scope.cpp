#include "graphs/cuda/device_scope.hpp"

#include "graphs/core/fork_mark.hpp"
#include "graphs/cuda/driver_call.hpp"

namespace graphsolve {
namespace {

ForkMark started_cuda;

/// The driver switches contexts, because cudaSetDevice would make one on the GPU that it goes back to.
struct ContextCalls {
  DriverCall<PFN_cuCtxGetCurrent_v4000> get_current{"cuCtxGetCurrent"};
  DriverCall<PFN_cuCtxSetCurrent_v4000> set_current{"cuCtxSetCurrent"};
  DriverCall<PFN_cuDeviceGet_v2000> get_device{"cuDeviceGet"};
  DriverCall<PFN_cuDevicePrimaryCtxRetain_v7000> retain{"cuDevicePrimaryCtxRetain"};
  DriverCall<PFN_cuDevicePrimaryCtxRelease_v11000> release{"cuDevicePrimaryCtxRelease"};
};

const ContextCalls& context_calls() {
  static const ContextCalls calls;
  return calls;
}

CUcontext primary_context(int ordinal) {
  const ContextCalls& calls = context_calls();
  // The runtime keeps the context alive from here on, so our own hold on it can be brief.
  GS_CUDA(cudaInitDevice(ordinal, 0, 0));
  CUdevice device = 0;
  CUcontext context = nullptr;
  calls.get_device.check(calls.get_device(&device, ordinal));
  calls.retain.check(calls.retain(&context, device));
  calls.release.check(calls.release(device));
  return context;
}

}  // namespace

void note_cuda_started() { started_cuda.set(); }

const char* fork_obstacle() {
  return started_cuda.is_inherited() ? "CUDA cannot be used in a process that was forked after CUDA had started"
                                     : nullptr;
}

int current_gpu() noexcept {
  int ordinal = 0;
  if (cudaGetDevice(&ordinal) != cudaSuccess) clear_cuda_error();
  return ordinal;
}

ContextScope::ContextScope(int ordinal) {
  if (const char* obstacle = fork_obstacle()) throw MachineError(obstacle);
  const ContextCalls& calls = context_calls();
  calls.get_current.check(calls.get_current(&previous_));
  has_switched_ = previous_ == nullptr || current_gpu() != ordinal;
  if (has_switched_) calls.set_current.check(calls.set_current(primary_context(ordinal)));
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has already looked the calls up.
ContextScope::~ContextScope() {
  if (has_switched_) context_calls().set_current(previous_);
}

void DeviceScope::exchange_capture_mode() noexcept {
  if (cudaThreadExchangeStreamCaptureMode(&capture_mode_) != cudaSuccess) clear_cuda_error();
}

}  // namespace graphsolve
