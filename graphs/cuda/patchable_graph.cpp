#include "graphs/cuda/patchable_graph.hpp"

#include <algorithm>
#include <utility>

#include "graphs/cuda/runtime.hpp"

namespace graphsolve {

void CapturedGraph::add_to_outline(cudaGraph_t part) {
  GS_CUDA(cudaGraphGetNodes(part, nullptr, &outline.emplace_back()));
  std::size_t count = 0;
  GS_CUDA(cudaGraphGetEdges(part, nullptr, nullptr, nullptr, &count));
  std::vector<cudaGraphNode_t> from(count);
  std::vector<cudaGraphNode_t> to(count);
  std::vector<cudaGraphEdgeData> edges(count);
  if (count > 0) GS_CUDA(cudaGraphGetEdges(part, from.data(), to.data(), edges.data(), &count));
  outline.push_back(std::ranges::count(edges, cudaGraphDependencyTypeProgrammatic, &cudaGraphEdgeData::type));
}

void RetiredGraphs::add(GraphExec graph) noexcept {
  if (!graph) return;
  if (count_ == graphs_.size()) destroy();
  graphs_[count_++] = std::move(graph);
}

void RetiredGraphs::destroy() noexcept {
  while (count_ > 0) graphs_[--count_].reset();
}

void PatchableGraph::assign(const CapturedGraph& captured, cudaStream_t stream, GraphCounts& counts) {
  // An update that is sure to be refused is not tried: compute-sanitizer would report it as an error.
  const bool may_match = std::exchange(outline_, captured.outline) == captured.outline;
  if (executable_ && may_match && try_update(captured.graph.get())) {
    ++counts.updates;
    return;
  }
  retired_->add(std::exchange(executable_, {}));
  cudaGraphExec_t executable = nullptr;
  GS_CUDA(cudaGraphInstantiate(&executable, captured.graph.get()));
  executable_.reset(executable);
  ++counts.instantiations;
  GS_CUDA(cudaGraphUpload(executable, stream));
}

void PatchableGraph::launch(cudaStream_t stream, GraphCounts& counts) const {
  GS_CUDA(cudaGraphLaunch(executable_.get(), stream));
  ++counts.launches;
}

bool PatchableGraph::try_update(cudaGraph_t graph) {
  cudaGraphExecUpdateResultInfo result{};
  const cudaError_t status = cudaGraphExecUpdate(executable_.get(), graph, &result);
  if (status == cudaErrorGraphExecUpdateFailure) {
    clear_cuda_error();
    return false;
  }
  check_cuda(status, "cudaGraphExecUpdate");
  return true;
}

}  // namespace graphsolve
