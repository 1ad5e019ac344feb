#include "graphs/cuda/driver_call.hpp"

#include <fmt/format.h>

namespace graphsolve {

void* find_driver_function(const char* name) {
  constexpr unsigned first_version_with_virtual_memory = 10020;
  void* address = nullptr;
  GS_CUDA(
      cudaGetDriverEntryPointByVersion(name, &address, first_version_with_virtual_memory, cudaEnableDefault));
  if (address == nullptr) throw MachineError(fmt::format("the CUDA driver lacks {}", name));
  return address;
}

}  // namespace graphsolve
