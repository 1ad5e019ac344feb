#pragma once

#include <vector>

#include "graphs/core/executor.hpp"
#include "graphs/cuda/handles.hpp"

namespace graphsolve {

struct CapturedGraph {
  Graph graph;
  /// The numbers of nodes and of programmatic edges, in the graph and in each loop body. An update needs the
  /// same.
  std::vector<std::size_t> outline;

  void add_to_outline(cudaGraph_t part);
};

/// An executable graph that is updated when it can be, and instantiated again when it cannot.
class PatchableGraph {
 public:
  void assign(const CapturedGraph& captured, cudaStream_t stream, GraphCounts& counts);
  void launch(cudaStream_t stream, GraphCounts& counts) const;

 private:
  bool try_update(cudaGraph_t graph);

  GraphExec executable_;
  std::vector<std::size_t> outline_;
};

}  // namespace graphsolve
