#pragma once

#include "graphs/core/executor.hpp"
#include "graphs/cuda/handles.hpp"

namespace graphsolve {

/// An executable graph that is updated when it can be, and instantiated again when it cannot.
class PatchableGraph {
 public:
  void assign(const Graph& graph, cudaStream_t stream, GraphCounts& counts);
  void launch(cudaStream_t stream, GraphCounts& counts) const;

 private:
  bool try_update(cudaGraph_t graph);

  GraphExec executable_;
};

}  // namespace graphsolve
