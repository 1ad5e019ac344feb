#pragma once

#include "graphs/core/interop.hpp"

namespace graphsolve {

/// Both return null when memory has run out.
std::unique_ptr<SharedMemory> try_make_shared_device_memory(int ordinal, std::size_t bytes);
std::unique_ptr<SharedMemory> try_map_shared_device_memory(int ordinal, int descriptor, std::size_t bytes);

}  // namespace graphsolve
