#include "graphs/cuda/step_launcher.hpp"

#include <utility>

#include "graphs/cuda/condition.hpp"
#include "graphs/cuda/runtime.hpp"

namespace graphsolve {
namespace {

/// A pass of a WHILE node costs about as much as six skipped kernels, so short bodies are unrolled to this.
constexpr int steps_per_pass = 24;

struct CapturePoint {
  cudaGraph_t graph = nullptr;
  const cudaGraphNode_t* dependencies = nullptr;
  const cudaGraphEdgeData* edges = nullptr;
  std::size_t dependency_count = 0;

  explicit CapturePoint(cudaStream_t stream) {
    cudaStreamCaptureStatus status{};
    GS_CUDA(
        cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &dependencies, &edges, &dependency_count));
    if (status != cudaStreamCaptureStatusActive) throw MachineError("a device loop needs an active capture");
  }
};

/// Appends a WHILE node to the capture and returns its empty body.
cudaGraph_t add_while_node(cudaStream_t stream, cudaGraphConditionalHandle condition) {
  const CapturePoint point(stream);
  cudaGraphNodeParams parameters{};
  parameters.type = cudaGraphNodeTypeConditional;
  parameters.conditional.handle = condition;
  parameters.conditional.type = cudaGraphCondTypeWhile;
  parameters.conditional.size = 1;
  cudaGraphNode_t node = nullptr;
  GS_CUDA(cudaGraphAddNode(&node, point.graph, point.dependencies, point.edges, point.dependency_count,
                           &parameters));
  GS_CUDA(cudaStreamUpdateCaptureDependencies(stream, &node, nullptr, 1, cudaStreamSetCaptureDependencies));
  return parameters.conditional.phGraph_out[0];
}

}  // namespace

CapturedGraph StepLauncher::capture(CudaExecutor& executor, GraphCounts& counts,
                                    const std::function<void(StepLauncher&)>& enqueue) {
  StepLauncher launcher(executor);
  Capture capture(executor.stream());
  ++counts.captures;
  enqueue(launcher);
  CapturedGraph graph{capture.finish(), {}};
  graph.add_to_outline(graph.graph.get());
  // Bodies come afterwards, one at a time: CUDA crashes if a capture and one inside it are invalidated
  // together.
  launcher.fill_loops(graph, counts);
  return graph;
}

void StepLauncher::add_to_capture(CudaExecutor& executor, cudaStream_t stream, GraphCounts& counts,
                                  const Program& program) {
  StepLauncher launcher(executor, stream);
  launcher.launch(program);
  launcher.stream_ = executor.stream();
  CapturedGraph owned_by_the_caller;
  launcher.fill_loops(owned_by_the_caller, counts);
}

void StepLauncher::fill_loops(CapturedGraph& root, GraphCounts& counts) {
  while (!empty_loops_.empty()) {
    const EmptyLoop loop = empty_loops_.back();
    empty_loops_.pop_back();
    ++counts.captures;
    fill(loop, root.graph);
    root.add_to_outline(loop.body);
  }
}

void StepLauncher::launch(std::span<const Step> steps, int repeats) {
  for (int pass = 0; pass < repeats; ++pass) {
    for (const Step& step : steps) {
      move_to(step.branch);
      std::visit([&](const auto& action) { launch(action); }, step.action);
    }
  }
}

void StepLauncher::move_to(Branch branch) {
  if (branch == (main_stream_ ? Branch::beside : Branch::main)) return;
  follows_kernel_ = false;
  const CudaExecutor::SecondBranch& second = executor_.second_branch();
  if (branch == Branch::beside) {
    hand_over(stream_, second.stream.get(), second.event);
    main_stream_ = std::exchange(stream_, second.stream.get());
    return;
  }
  stream_ = std::exchange(main_stream_, std::nullopt).value_or(stream_);
  if (branch == Branch::after_both) hand_over(second.stream.get(), stream_, second.event);
}

void StepLauncher::launch(const KernelStep& step) {
  // An early start would not wait for a nested kernel's descendants.
  if (step.entry->is_nested || !step.style.may_start_early) follows_kernel_ = false;
  DeviceLaunch placed = next_kernel(step.guard);
  placed.style = step.style;
  placed.selection = step.selection;
  placed.shared_sum = step.shared_sum;
  step.entry->launch_on_device(step.arguments.get(), step.extent, placed);
  if (step.entry->is_nested) follows_kernel_ = false;
}

void StepLauncher::launch(const CopyToHostStep& step) {
  if (step.bytes <= most_posted_bytes) {
    launch_post(step.pinned, step.source, step.bytes, next_kernel(nullptr));
    return;
  }
  follows_kernel_ = false;
  GS_CUDA(cudaMemcpyAsync(step.pinned, step.source, step.bytes, cudaMemcpyDeviceToHost, stream_));
}

void StepLauncher::launch(const CallStep& step) {
  follows_kernel_ = false;
  step.enqueue(stream_);
}

void StepLauncher::launch(const LoopStep& step) {
  // A WHILE node that is passed by costs far less than one that is entered.
  if (step.may_begin_untested) launch(step.body);
  cudaGraphConditionalHandle condition{};
  GS_CUDA(cudaGraphConditionalHandleCreate(&condition, CapturePoint(stream_).graph));
  // A handle's default value applies once a launch, so it could not re-arm an inner loop.
  launch_set_condition(condition, step.running, next_kernel(nullptr));
  empty_loops_.push_back({&step, condition, add_while_node(stream_, condition)});
  follows_kernel_ = false;
}

void StepLauncher::fill(const EmptyLoop& loop, Graph& root) {
  Capture capture(stream_, loop.body, root);
  follows_kernel_ = false;
  launch(loop.step->body, loop.step->repeats_for(steps_per_pass));
  launch_set_condition(loop.condition, loop.step->running, next_kernel(nullptr));
  capture.finish();
}

DeviceLaunch StepLauncher::next_kernel(const Flag* guard) {
  const bool overlap = std::exchange(follows_kernel_, true) && executor_.can_overlap_kernels();
  return {stream_, guard, executor_.reduction_scratch(), overlap};
}

}  // namespace graphsolve
