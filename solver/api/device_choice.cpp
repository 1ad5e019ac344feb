#include "solver/api/device_choice.hpp"

#include "graphs/core/errors.hpp"
#include "graphs/cpu/cpu_executor.hpp"
#include "graphs/cuda/gpu.hpp"

namespace graphsolve {

ChosenDevice choose_device(const ExecutionOptions& options) {
  std::string reason;
  if (options.device != DeviceKind::cpu) {
    try {
      return {make_gpu_executor(options.gpu)};
    } catch (const MachineError& error) {
      reason = error.what();
      if (options.device == DeviceKind::gpu) throw MachineError("a GPU was asked for, but " + reason);
    }
  }
  return {make_cpu_executor({.threads = options.threads}), reason};
}

}  // namespace graphsolve
