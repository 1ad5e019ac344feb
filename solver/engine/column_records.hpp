#pragma once

#include "solver/engine/graph_cache.hpp"
#include "solver/krylov/stopping.hpp"
#include "solver/linalg/pack.hpp"

namespace graphsolve {

/// The graphs of solves for several right-hand sides at once, and what each of those leaves behind.
struct ColumnRecords {
  GraphCache graphs;
  Buffer<Outcome> outcomes, host_outcomes;
  Buffer<double> histories{};

  ColumnRecords(Executor& executor, const RunOptions& run)
      : graphs(executor, run),
        outcomes(executor, std::vector<Outcome>(pack_width)),
        host_outcomes(executor, pack_width, MemoryKind::pinned) {
    // Each group of right-hand sides has arrays of its own.
    graphs.keep_for_each_shape(4);
  }

  View<double> history(int column) const {
    const Count size = histories.size() / pack_width;
    return {histories.data() + column * size, size};
  }
};

}  // namespace graphsolve
