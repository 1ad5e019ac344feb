#include "graphs/cuda/runners.hpp"

#include <algorithm>
#include <span>

#include "graphs/core/buffer.hpp"
#include "graphs/cuda/patchable_graph.hpp"
#include "graphs/cuda/step_launcher.hpp"

namespace graphsolve {
namespace {

class CudaRunner : public Runner {
 public:
  explicit CudaRunner(CudaExecutor& executor) : executor_(executor) {}

  void load(Program program) final {
    const DeviceScope scope(executor_.ordinal());
    loaded_ = false;
    program_ = std::move(program);
    executor_.check_in_for(program_);
    build(program_);
    loaded_ = true;
  }

  void run() final {
    if (!loaded_) throw InputError("nothing has been recorded");
    const DeviceScope scope(executor_.ordinal());
    executor_.forward_stop_request();
    executor_.check_in_for(program_);
    launch();
    wait();
    executor_.destroy_retired();
  }

  void enqueue(StreamHandle callers_stream) final {
    if (!loaded_) throw InputError("nothing has been recorded");
    const DeviceScope scope(executor_.ordinal());
    if (executor_.network() != nullptr && !is_one_graph()) {
      // The ranks' network may have ruled out the mode that was asked for, so this waits rather than fails.
      executor_.interop().come_after(callers_stream);
      run();
      return;
    }
    const PatchableGraph& graph = whole_graph();
    executor_.check_in_for(program_);
    executor_.interop().enqueue(callers_stream, [&] { graph.launch(callers_stream, counts_); });
  }

  const GraphCounts& counts() const final { return counts_; }

 protected:
  cudaStream_t stream() const { return executor_.stream(); }
  PatchableGraph empty_graph() { return PatchableGraph(executor_.retired_graphs()); }
  StepLauncher plain_launcher() { return StepLauncher(executor_); }
  void capture(PatchableGraph& graph, const std::function<void(StepLauncher&)>& work) {
    graph.assign(StepLauncher::capture(executor_, counts_, work), stream(), counts_);
  }
  void launch_graph(const PatchableGraph& graph) { graph.launch(stream(), counts_); }
  void wait() {
    executor_.synchronize();
    executor_.forward_stop_request();
    ++counts_.host_syncs;
  }

 private:
  virtual void build(const Program& program) = 0;
  virtual void launch() = 0;
  virtual bool is_one_graph() const { return false; }
  virtual const PatchableGraph& whole_graph() const {
    throw InputError("enqueue needs the mode loop: in the others the host drives the solve, and must wait");
  }

  CudaExecutor& executor_;
  GraphCounts counts_;
};

class LoopRunner final : public CudaRunner {
 public:
  using CudaRunner::CudaRunner;

 private:
  void build(const Program& program) override {
    capture(graph_, [&](StepLauncher& launcher) { launcher.launch(program); });
  }
  void launch() override { launch_graph(graph_); }
  bool is_one_graph() const override { return true; }
  const PatchableGraph& whole_graph() const override { return graph_; }

  PatchableGraph graph_ = empty_graph();
};

/// Cuts the program at its loops into straight segments. Each ends by copying the condition that decides
/// which segment comes next.
class HostDrivenRunner final : public CudaRunner {
 public:
  HostDrivenRunner(CudaExecutor& executor, const RunOptions& options)
      : CudaRunner(executor), options_(options), condition_(executor, 1, MemoryKind::pinned) {}

 private:
  struct Segment {
    std::span<const Step> steps;
    int repeats = 1;
    /// It is null in the program's last segment.
    const Flag* condition = nullptr;
    std::size_t next_if_set = 0;
    std::size_t next_if_clear = 0;
  };

  void build(const Program& program) override {
    segments_.clear();
    add_segments(program, 1);
    if (options_.mode != Mode::replay) return;
    while (graphs_.size() > segments_.size()) graphs_.pop_back();
    while (graphs_.size() < segments_.size()) graphs_.push_back(empty_graph());
    for (std::size_t n = 0; n < segments_.size(); ++n)
      capture(graphs_[n], [&](StepLauncher& launcher) { launch_segment(launcher, segments_[n]); });
  }

  void add_segments(std::span<const Step> steps, int repeats) {
    std::size_t begin = 0;
    for (std::size_t n = 0; n < steps.size(); ++n) {
      const auto* loop = std::get_if<LoopStep>(&steps[n].action);
      if (loop == nullptr) continue;
      const std::size_t entry = segments_.size();
      segments_.push_back({steps.subspan(begin, n - begin)});
      add_segments(loop->body, passes_per_check(*loop));
      for (Segment* test : {&segments_[entry], &segments_.back()}) {
        test->condition = loop->running;
        test->next_if_set = entry + 1;
        test->next_if_clear = segments_.size();
      }
      begin = n + 1;
    }
    segments_.push_back({steps.subspan(begin), repeats});
  }

  int passes_per_check(const LoopStep& loop) const {
    constexpr int steps_per_check = 32;
    if (options_.check_every == 0) return loop.repeats_for(steps_per_check);
    return loop.may_unroll() ? options_.check_every : 1;
  }

  void launch_segment(StepLauncher& launcher, const Segment& segment) {
    launcher.launch(segment.steps, segment.repeats);
    if (segment.condition != nullptr)
      launcher.launch(CopyToHostStep{condition_.data(), segment.condition, sizeof(Flag)});
  }

  void launch() override {
    for (std::size_t n = 0;;) {
      const Segment& segment = segments_[n];
      if (options_.mode == Mode::replay) {
        launch_graph(graphs_[n]);
      } else {
        StepLauncher launcher = plain_launcher();
        launch_segment(launcher, segment);
      }
      if (segment.condition == nullptr) return;
      wait();
      n = *condition_.data() != 0 ? segment.next_if_set : segment.next_if_clear;
    }
  }

  RunOptions options_;
  Buffer<Flag> condition_;
  std::vector<Segment> segments_;
  std::vector<PatchableGraph> graphs_;
};

}  // namespace

std::unique_ptr<Runner> make_loop_runner(CudaExecutor& executor) {
  return std::make_unique<LoopRunner>(executor);
}

std::unique_ptr<Runner> make_host_driven_runner(CudaExecutor& executor, const RunOptions& options) {
  if (options.check_every < 0) throw InputError("check_every cannot be negative");
  return std::make_unique<HostDrivenRunner>(executor, options);
}

void launch_program(CudaExecutor& executor, const Program& program) {
  if (holds_loop(program)) {
    HostDrivenRunner runner(executor, {Mode::stream});
    runner.load(program);
    runner.run();
    return;
  }
  const DeviceScope scope(executor.ordinal());
  executor.check_in_for(program);
  StepLauncher(executor).launch(program);
}

}  // namespace graphsolve
