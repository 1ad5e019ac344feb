#include "graphs/core/executor.hpp"

#include <algorithm>

#include "graphs/core/errors.hpp"

namespace graphsolve {

GraphCounts& GraphCounts::operator+=(const GraphCounts& more) {
  captures += more.captures;
  instantiations += more.instantiations;
  updates += more.updates;
  launches += more.launches;
  host_syncs += more.host_syncs;
  return *this;
}

void* Executor::allocate(std::size_t bytes, MemoryKind kind) {
  if (bytes == 0) return nullptr;
  void* memory = try_allocate(bytes, kind);
  if (memory == nullptr) throw OutOfMemory(bytes, free_bytes());
  held_bytes_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, held_bytes_);
  return memory;
}

void Executor::release(void* memory, std::size_t bytes, MemoryKind kind) noexcept {
  if (memory == nullptr) return;
  deallocate(memory, kind);
  held_bytes_ -= bytes;
}

}  // namespace graphsolve
