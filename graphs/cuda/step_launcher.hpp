#pragma once

#include <optional>
#include <span>

#include "graphs/cuda/cuda_executor.hpp"
#include "graphs/cuda/patchable_graph.hpp"

namespace graphsolve {

/// Puts steps on an executor's stream, or on the caller's.
class StepLauncher {
 public:
  /// These two are for plain launches, which cannot hold a loop.
  explicit StepLauncher(CudaExecutor& executor) : StepLauncher(executor, executor.stream()) {}
  StepLauncher(CudaExecutor& executor, cudaStream_t stream) : executor_(executor), stream_(stream) {}

  /// The graph of what `enqueue` launches, with a WHILE node for each loop.
  static CapturedGraph capture(CudaExecutor& executor, GraphCounts& counts,
                               const std::function<void(StepLauncher&)>& enqueue);

  /// Adds the program's nodes to a capture that the caller has begun on a stream of their own.
  static void add_to_capture(CudaExecutor& executor, cudaStream_t stream, GraphCounts& counts,
                             const Program& program);

  void launch(std::span<const Step> steps, int repeats = 1);
  void launch(const CopyToHostStep& step);

 private:
  struct EmptyLoop {
    const LoopStep* step;
    cudaGraphConditionalHandle condition;
    cudaGraph_t body;
  };

  void move_to(Branch branch);
  void launch(const KernelStep& step);
  void launch(const CallStep& step);
  void launch(const LoopStep& step);
  void fill_loops(CapturedGraph& root, GraphCounts& counts);
  void fill(const EmptyLoop& loop, Graph& root);
  DeviceLaunch next_kernel(const Flag* guard);

  CudaExecutor& executor_;
  cudaStream_t stream_;
  /// It holds the main stream while `stream_` is the second branch's.
  std::optional<cudaStream_t> main_stream_;
  bool follows_kernel_ = false;
  std::vector<EmptyLoop> empty_loops_;
};

}  // namespace graphsolve
