#include "interrupts.hpp"

#include <nanobind/nanobind.h>

namespace graphsolve::python {
namespace {

unsigned long main_thread = 0;
std::atomic<std::atomic<bool>*> watched_request = nullptr;
struct sigaction earlier_action;

bool has_earlier_handler() {
  return earlier_action.sa_handler != SIG_IGN && earlier_action.sa_handler != SIG_DFL;
}

void on_interrupt(int number, siginfo_t* details, void* context) {
  if (!has_earlier_handler()) return;
  if (std::atomic<bool>* request = watched_request.load()) *request = true;
  if ((earlier_action.sa_flags & SA_SIGINFO) != 0) {
    earlier_action.sa_sigaction(number, details, context);
  } else {
    earlier_action.sa_handler(number);
  }
}

}  // namespace

void InterruptWatch::find_main_thread() {
  main_thread = nanobind::cast<unsigned long>(
      nanobind::module_::import_("threading").attr("main_thread")().attr("ident"));
}

InterruptWatch::InterruptWatch(std::atomic<bool>& request) {
  if (PyThread_get_thread_ident() != main_thread) return;
  // A preconditioner in Python may itself solve, and then the handler is already in place.
  outer_request_ = watched_request.load();
  if (outer_request_ == nullptr) {
    struct sigaction action{};
    action.sa_sigaction = on_interrupt;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGINT, &action, &earlier_action);
    if (!has_earlier_handler()) {
      sigaction(SIGINT, &earlier_action, nullptr);
      return;
    }
  }
  watched_request = &request;
  is_active_ = true;
}

InterruptWatch::~InterruptWatch() {
  if (!is_active_) return;
  if (outer_request_ == nullptr) sigaction(SIGINT, &earlier_action, nullptr);
  watched_request = outer_request_;
}

void raise_for_signals() {
  if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
}

}  // namespace graphsolve::python
