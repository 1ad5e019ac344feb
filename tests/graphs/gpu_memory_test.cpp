#include "graphs/cuda/gpu.hpp"
#include "graphs/cuda/memory_pool.hpp"
#include "graphsolve/replay.hpp"
#include "tests/graphs/small_programs.hpp"
#include "tests/support/executors.hpp"

namespace graphsolve::testing {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

using GpuMemory = GpuTest;

TEST_F(GpuMemory, ThePoolCachesUntilItIsTrimmedAndGoesWithItsLastUser) {
  auto executor = make_gpu_executor();
  std::vector<Buffer<char>> temporaries(16);
  for (Buffer<char>& buffer : temporaries) buffer.ensure_size(*executor, 16 * mebibyte);
  temporaries.clear();
  executor->synchronize();
  EXPECT_GE(MemoryPool::existing(current_gpu())->cached_bytes(), 256 * mebibyte);
  executor->trim_memory();
  EXPECT_EQ(MemoryPool::existing(current_gpu())->cached_bytes(), 0U);
  executor.reset();
  EXPECT_EQ(MemoryPool::existing(current_gpu()), nullptr);
}

TEST_F(GpuMemory, TheDefaultPoolIsLeftAlone) {
  const auto executor = make_gpu_executor();
  const Buffer<double> x(*executor, 1000);
  cudaMemPool_t pool = nullptr;
  GS_CUDA(cudaDeviceGetDefaultMemPool(&pool, current_gpu()));
  for (const cudaMemPoolAttr attribute : {cudaMemPoolAttrReleaseThreshold, cudaMemPoolAttrUsedMemCurrent}) {
    std::uint64_t value = 1;
    GS_CUDA(cudaMemPoolGetAttribute(pool, attribute, &value));
    EXPECT_EQ(value, 0U);
  }
}

TEST_F(GpuMemory, BuffersComeAndGoInsideAGlobalCapture) {
  const auto executor = make_gpu_executor();
  const Stream stream = make_stream();
  Buffer<double> x;
  GraphCounts counts;
  GS_CUDA(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
  executor->interop().add_to_capture(stream.get(), counts, [&] {
    const Buffer<double> large(*executor, 5'000'000);
    const Buffer<double> small(*executor, 1);
    x = zeros(*executor, 1000);
    executor->run_once(adding(x.view(), 1));
    return adding(x.view(), 2);
  });
  executor->trim_memory();
  cudaGraph_t captured = nullptr;
  GS_CUDA(cudaStreamEndCapture(stream.get(), &captured));
  const Graph graph(captured);
  cudaGraphExec_t made = nullptr;
  GS_CUDA(cudaGraphInstantiate(&made, captured));
  const GraphExec executable(made);
  GS_CUDA(cudaGraphLaunch(made, stream.get()));
  GS_CUDA(cudaStreamSynchronize(stream.get()));
  EXPECT_EQ(x.download().back(), 3);
}

TEST_F(GpuMemory, AnAllocationInsideACaptureIsDeviceMemoryAndPageableMemoryIsNot) {
  const auto executor = make_gpu_executor();
  const std::vector<double> pageable(1000);
  Replay(Device::gpu()).record([&](StreamHandle stream) {
    void* memory = nullptr;
    GS_CUDA(cudaMallocAsync(&memory, mebibyte, stream));
    EXPECT_EQ(executor->interop().residence_of(memory), Residence::device);
    EXPECT_EQ(executor->interop().residence_of(static_cast<double*>(memory) + 1000), Residence::device);
    EXPECT_EQ(executor->interop().residence_of(pageable.data()), Residence::pageable);
    EXPECT_EQ(executor->interop().residence_of(nullptr), Residence::pageable);
    GS_CUDA(cudaFreeAsync(memory, stream));
  });
}

}  // namespace
}  // namespace graphsolve::testing
