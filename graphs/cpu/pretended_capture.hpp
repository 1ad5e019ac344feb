#pragma once

#include "graphs/core/interop.hpp"

namespace graphsolve {

/// While one lives, the CPU executors that this thread uses behave as a GPU's do inside a capture.
class PretendedCapture {
 public:
  /// The capture is said to have been made at `tick`.
  explicit PretendedCapture(Count tick);
  PretendedCapture(const PretendedCapture&) = delete;
  PretendedCapture& operator=(const PretendedCapture&) = delete;
  ~PretendedCapture();

  /// The calling thread's innermost one, or null.
  static const PretendedCapture* current();
  Count tick() const { return tick_; }

 private:
  Count tick_;
  const PretendedCapture* outer_;
};

}  // namespace graphsolve
