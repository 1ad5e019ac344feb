#pragma once

#include "graphs/core/interop.hpp"

namespace graphsolve {

/// Shares memory through an anonymous file.
class CpuInterop final : public Interop {
 public:
  std::unique_ptr<SharedMemory> make_shared_memory(std::size_t bytes) override;
  std::unique_ptr<SharedMemory> map_shared_memory(int descriptor, std::size_t bytes) override;
};

}  // namespace graphsolve
