#pragma once

#include <atomic>
#include <csignal>

namespace graphsolve::python {

/// While it lives, Ctrl-C sets `request`, and then reaches Python as usual. Python handles signals in its main
/// thread alone, so in any other this does nothing. It is made with the GIL held.
class InterruptWatch {
 public:
  explicit InterruptWatch(std::atomic<bool>& request);
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;
  ~InterruptWatch();

  /// Call it at import, with the GIL held.
  static void find_main_thread();

 private:
  std::atomic<bool>* outer_request_ = nullptr;
  bool is_active_ = false;
};

/// Raises what Python's own handlers make of the signals so far, such as KeyboardInterrupt.
void raise_for_signals();

}  // namespace graphsolve::python
