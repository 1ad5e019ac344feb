#pragma once

#include <functional>
#include <memory>

#include "graphsolve/device.hpp"

namespace graphsolve {

/// Your own kernel launches as a CUDA graph: captured once, replayed, and patched when they change.
class GRAPHSOLVE_API Replay {
 public:
  explicit Replay(const Device& device = Device::best());
  Replay(Replay&& other) noexcept;
  Replay& operator=(Replay&& other) noexcept;
  ~Replay();

  /// Captures what `work` puts on the stream it is given; nothing runs. Recording again patches the graph, or
  /// instantiates it again if the nodes differ. On the CPU `work` is kept instead, and each launch calls it.
  /// If this throws, nothing is recorded.
  ///
  /// The CPU therefore accepts work that fails on a GPU. If the environment has GRAPHSOLVE_STRICT_REPLAY=1
  /// during this call, each launch on the CPU treats `work` as a capture made now: a call in it that waits,
  /// such as `solve` or `update`, throws InputError, and a solver that has changed since reports `stale_graph`.
  void record(std::function<void(StreamHandle)> work);

  /// Runs what was recorded. On a GPU it returns at once.
  void launch(StreamHandle stream = nullptr);
  /// Waits until every launch is done.
  void wait();

  GraphCounts graph_counts() const;

 private:
  struct State;
  State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace graphsolve
