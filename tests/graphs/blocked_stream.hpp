#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "graphs/cuda/handles.hpp"

namespace graphsolve::testing {

/// A caller's stream, which stands still until it is released or its time is up.
class BlockedStream {
 public:
  explicit BlockedStream(std::chrono::milliseconds limit = std::chrono::seconds(10)) : limit_(limit) {
    GS_CUDA(cudaLaunchHostFunc(get(), block, this));
  }
  BlockedStream(const BlockedStream&) = delete;
  BlockedStream& operator=(const BlockedStream&) = delete;
  ~BlockedStream() { static_cast<void>(finish()); }

  cudaStream_t get() const { return stream_.get(); }
  /// False after the host has waited for the stream.
  bool is_blocked() const { return !has_ended_; }
  cudaError_t finish() {
    is_released_ = true;
    return cudaStreamSynchronize(get());
  }

 private:
  static void block(void* data) {
    auto& self = *static_cast<BlockedStream*>(data);
    const auto end = std::chrono::steady_clock::now() + self.limit_;
    while (!self.is_released_ && std::chrono::steady_clock::now() < end)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    self.has_ended_ = true;
  }

  Stream stream_ = make_stream();
  std::chrono::milliseconds limit_;
  std::atomic<bool> is_released_ = false;
  std::atomic<bool> has_ended_ = false;
};

}  // namespace graphsolve::testing
