#include "graphs/cuda/patchable_graph.hpp"

namespace graphsolve {

void PatchableGraph::assign(const Graph& graph, cudaStream_t stream, GraphCounts& counts) {
  if (executable_ && try_update(graph.get())) {
    ++counts.updates;
    return;
  }
  executable_.reset();
  cudaGraphExec_t executable = nullptr;
  GS_CUDA(cudaGraphInstantiate(&executable, graph.get()));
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
