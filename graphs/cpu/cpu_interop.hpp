#pragma once

#include <string>
#include <utility>

#include "graphs/core/interop.hpp"

namespace graphsolve {

class Executor;

/// The CPU runs programs at once, and shares memory through an anonymous file.
class CpuInterop final : public Interop {
 public:
  CpuInterop(Executor& executor, std::string why_no_gpu)
      : executor_(executor), why_no_gpu_(std::move(why_no_gpu)) {}

  /// Throws MachineError for device memory if the CPU only stands in for a GPU.
  Residence residence_of(const void* pointer) const override;
  void come_after(StreamHandle stream) override;
  bool is_capturing(StreamHandle stream) const override;
  void add_to_capture(StreamHandle stream, GraphCounts& counts,
                      const std::function<Program()>& record) override;
  Count capture_tick(StreamHandle stream) const override;
  void launch(StreamHandle stream, const Program& program) override;
  std::unique_ptr<SharedMemory> make_shared_memory(std::size_t bytes) override;
  std::unique_ptr<SharedMemory> map_shared_memory(int descriptor, std::size_t bytes) override;

 private:
  Executor& executor_;
  std::string why_no_gpu_;
};

}  // namespace graphsolve
