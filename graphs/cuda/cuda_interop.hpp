#pragma once

#include "graphs/core/interop.hpp"
#include "graphs/cuda/handles.hpp"

namespace graphsolve {

class CudaExecutor;

class CudaInterop final : public Interop {
 public:
  explicit CudaInterop(CudaExecutor& executor);

  Residence residence_of(const void* pointer) const override;
  void prefetch(const void* memory, std::size_t bytes, Residence to, StreamHandle stream) override;
  void come_after(StreamHandle stream) override;
  void wait_for_enqueued() override;
  bool is_capturing(StreamHandle stream) const override;
  void add_to_capture(StreamHandle stream, GraphCounts& counts,
                      const std::function<Program()>& record) override;
  void launch(StreamHandle stream, const Program& program) override;
  std::unique_ptr<SharedMemory> make_shared_memory(std::size_t bytes) override;
  std::unique_ptr<SharedMemory> map_shared_memory(int descriptor, std::size_t bytes) override;

  /// Calls `start`, which puts work on the caller's stream, in order with work enqueued on other streams. The
  /// stream must not be in a capture.
  void enqueue(StreamHandle stream, const std::function<void()>& start);
  /// Orders the executor's later work after what has been enqueued. The host does not wait.
  void come_after_enqueued();
  /// The host has waited for the executor's stream, and so for whatever that came after.
  void note_idle_stream();

 private:
  enum class Enqueued { unordered, before_own_work, finished };

  CudaExecutor& executor_;
  /// This marks the work of one stream for another, which is told at once to wait for it.
  Event handover_;
  /// This marks the end of the last enqueued program.
  Event enqueued_work_;
  Enqueued enqueued_ = Enqueued::finished;
};

}  // namespace graphsolve
