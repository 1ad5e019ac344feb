#pragma once

#include "graphs/core/executor.hpp"
#include "graphs/cuda/cuda_interop.hpp"
#include "graphs/cuda/handles.hpp"
#include "graphs/cuda/ordered_memory.hpp"
#include "graphs/cuda/patchable_graph.hpp"
#include "graphs/cuda/tiling.hpp"

namespace graphsolve {

/// One stream on one GPU. That GPU must be current during construction.
class CudaExecutor final : public Executor {
 public:
  explicit CudaExecutor(int ordinal);
  ~CudaExecutor() override;

  bool is_gpu() const override { return true; }
  std::string name() const override;
  std::unique_ptr<Runner> make_runner(const RunOptions& options) override;
  void run_once(const Program& program) override;
  void synchronize() override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void zero(void* memory, std::size_t bytes) override;
  CudaInterop& interop() override { return interop_; }
  std::unique_ptr<AddressRange> reserve_addresses(std::size_t bytes) override;
  void trim_memory() noexcept override;
  void destroy_retired() override;
  RunControl* control() override { return control_.get(); }
  Progress progress() override;

  int ordinal() const { return ordinal_; }
  cudaStream_t stream() const { return stream_.get(); }
  ReductionScratch* reduction_scratch() const { return reduction_scratch_.get(); }
  bool can_overlap_kernels() const { return can_overlap_kernels_; }

  /// Brings the device's stop word in line with the host's request.
  void forward_stop_request();

  /// Whether work from `run_once` may still be running.
  bool has_set_up_in_flight() const { return has_set_up_in_flight_; }
  OrderedMemory& memory() { return memory_; }
  RetiredGraphs& retired_graphs() { return retired_graphs_; }

  /// The steps of `Recorder::beside` run here.
  struct SecondBranch {
    Stream stream;
    Event event;
  };
  void make_second_branch();
  const SecondBranch& second_branch() const { return second_branch_; }

 private:
  std::size_t device_free_bytes() const override;
  void* try_allocate(std::size_t bytes, MemoryKind kind) override;
  void deallocate(void* memory, MemoryKind kind) noexcept override;
  void* try_allocate_once(std::size_t bytes, MemoryKind kind);
  void wait_for_stream();
  void copy_beside_work(void* to, const void* from, std::size_t bytes);

  int ordinal_;
  bool can_overlap_kernels_;
  Stream stream_;
  /// Every use waits for its own end, so this stream is idle in between.
  Stream side_stream_;
  SecondBranch second_branch_;
  OrderedMemory memory_;
  RetiredGraphs retired_graphs_;
  Handle<ReductionScratch*, cudaFree> reduction_scratch_;
  Handle<RunControl*, cudaFree> control_;
  CudaInterop interop_{*this};
  Flag forwarded_stop_ = 0;
  bool has_set_up_in_flight_ = false;
};

}  // namespace graphsolve
