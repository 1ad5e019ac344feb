#include "interrupts.hpp"

#include <nanobind/nanobind.h>

#include <utility>

namespace graphsolve::python {
namespace {

// Taking the GIL can mean a wait of several milliseconds for another thread.
constexpr std::chrono::milliseconds interval(100);

}  // namespace

void Interrupts::begin() { next_look_ = Clock::now() + interval; }

void Interrupts::look() noexcept {
  if (stop_request_ || Clock::now() < next_look_) return;
  const nanobind::gil_scoped_acquire acquired;
  if (PyErr_CheckSignals() != 0) {
    raised_ = std::make_exception_ptr(nanobind::python_error());
    stop_request_ = true;
  }
  begin();
}

std::exception_ptr Interrupts::end() {
  next_look_ = Clock::time_point::max();
  stop_request_ = false;
  return std::exchange(raised_, nullptr);
}

}  // namespace graphsolve::python
