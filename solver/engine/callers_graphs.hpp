#pragma once

#include "graphs/core/buffer.hpp"
#include "solver/engine/revision_kernels.hpp"

namespace graphsolve {

/// Adds a solver's work to graphs that the caller captures, in such a way that it can be called off later.
class CallersGraphs {
 public:
  /// Stale work reports to both results: the one on the device, and the one in pinned memory.
  CallersGraphs(Executor& executor, const std::array<SolveResult*, 2>& results)
      : executor_(executor), results_(results), revision_(executor, std::vector<Revision>(1)) {}

  using Record = std::function<void(Recorder&)>;
  /// `work` may allocate. `after` records steps that run even in a stale graph.
  void add(StreamHandle stream, const Record& work, const Record& after = {});
  /// From now on, what has been added does nothing but report `stale_graph`.
  void outdate() { revision_.upload(std::array{Revision{next_tick()}}); }

  const GraphCounts& counts() const { return counts_; }

 private:
  Executor& executor_;
  std::array<SolveResult*, 2> results_;
  Buffer<Revision> revision_;
  GraphCounts counts_;
};

}  // namespace graphsolve
