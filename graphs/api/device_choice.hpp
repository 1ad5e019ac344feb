#pragma once

#include "graphs/core/executor.hpp"
#include "graphs/ranks/network.hpp"

namespace graphsolve {

struct ChosenDevice {
  std::unique_ptr<Executor> executor;
  /// It says why `auto` ended on the CPU, and is otherwise empty.
  std::string fallback_reason{};
  /// Both are null for a process that is alone.
  std::shared_ptr<Communicator> ranks{};
  std::unique_ptr<Network> network{};
};

/// It throws MachineError if a GPU is demanded and there is none, or if there is one and it fails.
ChosenDevice choose_device(const Device& device);
/// This one also joins the executor to those of the other ranks, unless `ranks` is null. It is collective.
ChosenDevice choose_device(const Device& device, const std::shared_ptr<Communicator>& ranks);

/// The state behind a public class. It throws InputError if that has been moved from.
template <class State>
State& live_state(const std::unique_ptr<State>& state, const char* class_name) {
  if (!state) throw InputError(std::string("this ") + class_name + " has been moved from");
  return *state;
}

}  // namespace graphsolve
