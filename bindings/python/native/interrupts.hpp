#pragma once

#include <atomic>
#include <chrono>
#include <exception>

namespace graphsolve::python {

/// Lets Python's signal handlers run during long work. If one raises, as that of Ctrl-C does, the work is asked
/// to stop.
class Interrupts {
 public:
  const std::atomic<bool>* stop_request() const { return &stop_request_; }

  /// `look` acts only between this call and `end`.
  void begin();
  /// The working thread calls it again and again, without the GIL.
  void look() noexcept;
  /// Withdraws the request, and returns what was raised, if anything.
  std::exception_ptr end();

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point next_look_ = Clock::time_point::max();
  std::atomic<bool> stop_request_ = false;
  std::exception_ptr raised_;
};

}  // namespace graphsolve::python
