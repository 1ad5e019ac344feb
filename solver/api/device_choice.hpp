#pragma once

#include "solver/config/options.hpp"

namespace graphsolve {

struct ChosenDevice {
  std::unique_ptr<Executor> executor;
  /// Why `auto` ended on the CPU; otherwise empty.
  std::string fallback_reason{};
};

/// Throws MachineError if a GPU is demanded and there is none.
ChosenDevice choose_device(const ExecutionOptions& options);

}  // namespace graphsolve
