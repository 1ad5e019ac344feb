#include "graphs/cuda/driver_call.hpp"

#include <fmt/format.h>

namespace graphsolve {

void* find_driver_function(const char* name, unsigned version) {
  void* address = nullptr;
  GS_CUDA(cudaGetDriverEntryPointByVersion(name, &address, version, cudaEnableDefault));
  if (address == nullptr) throw MachineError(fmt::format("the CUDA driver lacks {}", name));
  return address;
}

}  // namespace graphsolve
