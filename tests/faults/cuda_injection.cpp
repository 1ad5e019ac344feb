#include "graphs/cuda/runtime.hpp"
#include "tests/faults/injection.hpp"

using graphsolve::testing::count_resources;
using graphsolve::testing::must_fail;

// CMake reads the names to wrap from the lines that start with GS_WRAP.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, bugprone-macro-parentheses): the
// linker's names
#define GS_WRAP_AS(call, parameters, arguments, fails, resources) \
  extern "C" cudaError_t __real_##call parameters;                \
  extern "C" cudaError_t __wrap_##call parameters {               \
    if (fails) return cudaErrorMemoryAllocation;                  \
    const cudaError_t status = __real_##call arguments;           \
    if (status == cudaSuccess) count_resources(resources);        \
    return status;                                                \
  }
#define GS_WRAP_CALL(call, parameters, arguments) GS_WRAP_AS(call, parameters, arguments, must_fail(#call), 0)
#define GS_WRAP_CREATE(call, parameters, arguments) GS_WRAP_AS(call, parameters, arguments, must_fail(#call), 1)
#define GS_WRAP_MALLOC(call) \
  GS_WRAP_AS(call, (void** memory, size_t bytes), (memory, bytes), memory_must_fail(bytes), 1)
#define GS_WRAP_DESTROY(call, Type) GS_WRAP_AS(call, (Type handle), (handle), false, -1)

namespace {

using Node = cudaGraphNode_t;
using Edge = cudaGraphEdgeData;

/// Launches are many and alike, so only some are offered for failure.
bool launch_must_fail() {
  constexpr int stride = 37;
  static int launches = 0;
  return ++launches % stride == 0 && must_fail("failed");
}

size_t refused_bytes = 0;

/// The library tries a refused allocation again, so it stays refused until the library gives up.
bool memory_must_fail(size_t bytes) {
  if (bytes != refused_bytes) refused_bytes = must_fail("out of memory") ? bytes : 0;
  return refused_bytes != 0;
}

/// The library gives up by asking how much is free, for its message.
bool end_refusal() {
  refused_bytes = 0;
  return false;
}

bool captures_a_body = false;

bool capture_must_fail(const char* call, bool of_a_body) {
  captures_a_body = of_a_body;
  return must_fail(call);
}

}  // namespace

GS_WRAP_MALLOC(cudaMalloc)
GS_WRAP_MALLOC(cudaMallocHost)
GS_WRAP_AS(cudaMallocFromPoolAsync, (void** memory, size_t bytes, cudaMemPool_t pool, cudaStream_t stream),
           (memory, bytes, pool, stream), memory_must_fail(bytes), 1)
GS_WRAP_AS(cudaFreeAsync, (void* memory, cudaStream_t stream), (memory, stream), false, -1)
GS_WRAP_AS(cudaMemGetInfo, (size_t* free, size_t* total), (free, total), end_refusal(), 0)
GS_WRAP_CREATE(cudaMemPoolCreate, (cudaMemPool_t * pool, const cudaMemPoolProps* properties),
               (pool, properties))
GS_WRAP_CALL(cudaMemPoolSetAttribute, (cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value),
             (pool, attribute, value))
GS_WRAP_DESTROY(cudaMemPoolDestroy, cudaMemPool_t)
GS_WRAP_CREATE(cudaStreamCreateWithFlags, (cudaStream_t * stream, unsigned flags), (stream, flags))
GS_WRAP_CREATE(cudaEventCreateWithFlags, (cudaEvent_t * event, unsigned flags), (event, flags))
GS_WRAP_CREATE(cudaGraphInstantiate, (cudaGraphExec_t * made, cudaGraph_t graph, unsigned long long flags),
               (made, graph, flags))
GS_WRAP_DESTROY(cudaFree, void*)
GS_WRAP_DESTROY(cudaFreeHost, void*)
GS_WRAP_DESTROY(cudaStreamDestroy, cudaStream_t)
GS_WRAP_DESTROY(cudaEventDestroy, cudaEvent_t)
GS_WRAP_DESTROY(cudaGraphDestroy, cudaGraph_t)
GS_WRAP_DESTROY(cudaGraphExecDestroy, cudaGraphExec_t)
GS_WRAP_CALL(cudaGraphUpload, (cudaGraphExec_t graph, cudaStream_t stream), (graph, stream))
GS_WRAP_CALL(cudaGraphLaunch, (cudaGraphExec_t graph, cudaStream_t stream), (graph, stream))
GS_WRAP_CALL(cudaGraphExecUpdate, (cudaGraphExec_t old, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* info),
             (old, graph, info))
GS_WRAP_CALL(cudaGraphGetNodes, (cudaGraph_t graph, Node* nodes, size_t* count), (graph, nodes, count))
GS_WRAP_CALL(cudaGraphGetEdges, (cudaGraph_t graph, Node* from, Node* to, Edge* edges, size_t* count),
             (graph, from, to, edges, count))
GS_WRAP_CALL(cudaGraphConditionalHandleCreate,
             (cudaGraphConditionalHandle * made, cudaGraph_t graph, unsigned value, unsigned flags),
             (made, graph, value, flags))
GS_WRAP_CALL(cudaGraphAddNode,
             (Node * made, cudaGraph_t graph, const Node* after, const Edge* edges, size_t count,
              cudaGraphNodeParams* parameters),
             (made, graph, after, edges, count, parameters))
GS_WRAP_CALL(cudaStreamUpdateCaptureDependencies,
             (cudaStream_t stream, Node* after, const Edge* edges, size_t count, unsigned flags),
             (stream, after, edges, count, flags))
GS_WRAP_CALL(cudaStreamGetCaptureInfo,
             (cudaStream_t stream, cudaStreamCaptureStatus* state, unsigned long long* id, cudaGraph_t* graph,
              const Node** after, const Edge** edges, size_t* count),
             (stream, state, id, graph, after, edges, count))
GS_WRAP_CALL(cudaMemcpyAsync,
             (void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream),
             (to, from, bytes, kind, stream))
GS_WRAP_AS(cudaLaunchKernelExC, (const cudaLaunchConfig_t* config, const void* entry, void** arguments),
           (config, entry, arguments), launch_must_fail(), 0)
GS_WRAP_AS(cudaStreamBeginCapture, (cudaStream_t stream, cudaStreamCaptureMode mode), (stream, mode),
           capture_must_fail("cudaStreamBeginCapture", false), 1)
GS_WRAP_AS(cudaStreamBeginCaptureToGraph,
           (cudaStream_t stream, cudaGraph_t graph, const Node* after, const Edge* edges, size_t count,
            cudaStreamCaptureMode mode),
           (stream, graph, after, edges, count, mode), capture_must_fail("cudaStreamBeginCaptureToGraph", true),
           0)

// A capture ends even when this call fails.
extern "C" cudaError_t __real_cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
extern "C" cudaError_t __wrap_cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  const cudaError_t status = __real_cudaStreamEndCapture(stream, graph);
  if (status != cudaSuccess || !must_fail("cudaStreamEndCapture")) return status;
  if (!captures_a_body) cudaGraphDestroy(*graph);
  *graph = nullptr;
  return cudaErrorMemoryAllocation;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, bugprone-macro-parentheses)
