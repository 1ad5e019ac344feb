#include "graphs/api/device_choice.hpp"

#include "graphs/core/test_hooks.hpp"
#include "graphs/cpu/cpu_executor.hpp"
#include "graphs/cuda/gpu.hpp"

namespace graphsolve {

ChosenDevice choose_device(const Device& device) {
  std::string reason;
  if (device.kind != DeviceKind::cpu) {
    try {
      return {make_gpu_executor(device.ordinal)};
    } catch (const NoUsableGpu& error) {
      // A GPU that is there but fails is an error instead, because the caller's arrays may be on it.
      reason = error.what();
      if (device.kind == DeviceKind::gpu) throw MachineError("a GPU was asked for, but " + reason);
    }
  }
  return {make_cpu_executor(
              {.threads = device.threads, .scrambled = test_hooks::scramble_chosen_cpus, .why_no_gpu = reason}),
          reason};
}

bool Device::is_gpu() const { return choose_device(*this).executor->is_gpu(); }

std::string Device::name() const { return choose_device(*this).executor->name(); }

}  // namespace graphsolve
