#pragma once

#include <array>
#include <vector>

#include "graphs/core/executor.hpp"
#include "graphs/cuda/handles.hpp"

namespace graphsolve {

struct CapturedGraph {
  Graph graph;
  /// The numbers of nodes and of programmatic edges, in the graph and in each loop body. A graph can be updated
  /// only from one with the same numbers.
  std::vector<std::size_t> outline;

  void add_to_outline(cudaGraph_t part);
};

/// Executable graphs that are no longer needed. Destroying one that holds a loop waits for every stream, so it
/// is put off until the host waits anyway, or until there is no room for more.
class RetiredGraphs {
 public:
  void add(GraphExec graph) noexcept;
  void destroy() noexcept;

 private:
  std::array<GraphExec, 32> graphs_;
  std::size_t count_ = 0;
};

/// An executable graph that is updated when it can be, and instantiated again when it cannot.
class PatchableGraph {
 public:
  explicit PatchableGraph(RetiredGraphs& retired) : retired_(&retired) {}
  PatchableGraph(PatchableGraph&&) = default;
  PatchableGraph& operator=(PatchableGraph&&) = delete;
  ~PatchableGraph() { retired_->add(std::move(executable_)); }

  void assign(const CapturedGraph& captured, cudaStream_t stream, GraphCounts& counts);
  void launch(cudaStream_t stream, GraphCounts& counts) const;

 private:
  bool try_update(cudaGraph_t graph);

  RetiredGraphs* retired_;
  GraphExec executable_;
  std::vector<std::size_t> outline_;
};

}  // namespace graphsolve
