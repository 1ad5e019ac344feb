#include "graphsolve/errors.hpp"

#include <fmt/format.h>

namespace graphsolve {

OutOfMemory::OutOfMemory(std::size_t needed_bytes, std::size_t free_bytes)
    : MachineError(fmt::format("out of memory: {} bytes are needed and {} are free", needed_bytes, free_bytes)),
      needed_bytes_(needed_bytes),
      free_bytes_(free_bytes) {}

}  // namespace graphsolve
