#pragma once

#include "graphs/core/interop.hpp"

namespace graphsolve {

class Executor;

/// The CPU runs programs at once, and shares memory through an anonymous file.
class CpuInterop final : public Interop {
 public:
  explicit CpuInterop(Executor& executor) : executor_(executor) {}

  void launch(StreamHandle stream, const Program& program) override;
  std::unique_ptr<SharedMemory> make_shared_memory(std::size_t bytes) override;
  std::unique_ptr<SharedMemory> map_shared_memory(int descriptor, std::size_t bytes) override;

 private:
  Executor& executor_;
};

}  // namespace graphsolve
