#include <optional>

#include "graphs/cuda/gpu.hpp"
#include "graphsolve/array.hpp"
#include "graphsolve/replay.hpp"
#include "tests/graphs/blocked_stream.hpp"
#include "tests/graphs/small_programs.hpp"
#include "tests/support/executors.hpp"

namespace graphsolve::testing {
namespace {

/// One block comes from the pool, and the other is too large for it.
constexpr std::array<Count, 2> sizes{1000, 5'000'000};
/// This is for streams that the host is meant to wait for.
constexpr std::chrono::milliseconds briefly{200};

class GpuWaiting : public GpuTest {
 protected:
  void SetUp() override {
    GpuTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    executor = make_gpu_executor();
    // CUDA may wait for every stream when it loads a file's kernels.
    const Buffer<double> x = zeros(*executor, 1);
    executor->run_once(adding(x.view(), 1));
    executor->synchronize();
  }

  void capture(Replay& replay, const Program& program) const {
    GraphCounts counts;
    replay.record([&](StreamHandle stream) {
      executor->interop().add_to_capture(stream, counts, [&] { return program; });
    });
  }

  std::unique_ptr<Executor> executor;
};

TEST_F(GpuWaiting, LoadingPatchingAndEnqueueingDoNotWait) {
  const Buffer<double> x = zeros(*executor, 10);
  const Buffer<Flag> counter(*executor, 1);
  BlockedStream stream;
  auto runner = executor->make_runner({});
  const auto load_and_enqueue = [&](double value, int loops) {
    runner->load(adding_in_loops(x.view(), value, counter.data(), loops));
    runner->enqueue(stream.get());
    return stream.is_blocked();
  };
  EXPECT_TRUE(load_and_enqueue(1, 1));
  EXPECT_TRUE(load_and_enqueue(10, 1));
  EXPECT_EQ(runner->counts().updates, 1);
  EXPECT_TRUE(load_and_enqueue(100, 2));
  EXPECT_EQ(runner->counts().instantiations, 2);
  runner.reset();
  EXPECT_TRUE(stream.is_blocked());
  GS_CUDA(stream.finish());
  EXPECT_EQ(x.download().back(), 633);
}

TEST_F(GpuWaiting, ALaunchDoesNotWaitAndKeepsItsPlaceAcrossStreams) {
  const Buffer<double> x(*executor, std::vector<double>{0, 0});
  const auto runner = executor->make_runner({});
  runner->load(adding({x.data(), 1}, 1));
  Recorder reversal;
  reversal.run(Reverse{x.view()});
  const Stream other = make_stream();
  BlockedStream stream;
  runner->enqueue(stream.get());
  executor->interop().launch(other.get(), reversal.finish());
  runner->enqueue(other.get());
  executor->interop().launch(stream.get(), adding({x.data(), 1}, 2));
  EXPECT_TRUE(stream.is_blocked());
  GS_CUDA(stream.finish());
  EXPECT_EQ(x.download(), (std::vector<double>{3, 1}));
}

TEST_F(GpuWaiting, FreeingDoesNotWaitAndEnqueuedWorkKeepsItsMemory) {
  for (const Count size : sizes) {
    const auto neighbour = make_gpu_executor();
    Buffer<double> old = zeros(*executor, size);
    BlockedStream stream;
    executor->interop().launch(stream.get(), adding(old.view(), 1));
    old = {};
    const Buffer<double> own(*executor, size);
    const Buffer<double> neighbours(*neighbour, size);
    EXPECT_TRUE(stream.is_blocked());
    const Stream other = make_stream();
    for (const Buffer<double>* fresh : {&own, &neighbours})
      GS_CUDA(cudaMemsetAsync(fresh->data(), 0, fresh->bytes(), other.get()));
    // The pause lets the new blocks be cleared first, so that a write to the old one would show in them.
    std::this_thread::sleep_for(briefly);
    GS_CUDA(stream.finish());
    GS_CUDA(cudaStreamSynchronize(other.get()));
    EXPECT_EQ(own.download().back(), 0);
    EXPECT_EQ(neighbours.download().back(), 0);
  }
}

TEST_F(GpuWaiting, MemoryInACallersGraphIsKeptUntilEveryStreamHasBeenWaitedFor) {
  for (const Count size : sizes) {
    Buffer<double> old = zeros(*executor, size);
    Replay replay(Device::gpu());
    capture(replay, adding(old.view(), 1));
    BlockedStream stream;
    replay.launch(stream.get());
    old = {};
    executor->synchronize();
    const Buffer<double> fresh(*executor, size);
    EXPECT_TRUE(stream.is_blocked());
    executor->zero(fresh.data(), fresh.bytes());
    GS_CUDA(stream.finish());
    EXPECT_EQ(fresh.download().back(), 0);

    const BlockedStream later(briefly);
    executor->trim_memory();
    EXPECT_FALSE(later.is_blocked());
  }
}

TEST_F(GpuWaiting, DestroyingAnExecutorWaitsForACallersGraph) {
  Buffer<double> x = zeros(*executor, sizes.back());
  Replay replay(Device::gpu());
  capture(replay, adding(x.view(), 1));
  BlockedStream stream(briefly);
  replay.launch(stream.get());
  x = {};
  executor.reset();
  EXPECT_FALSE(stream.is_blocked());
  EXPECT_EQ(stream.finish(), cudaSuccess);
}

TEST_F(GpuWaiting, DestroyingAnArrayWaitsForTheCallersWork) {
  std::optional<Array> array(std::in_place, Device::gpu(), sizes.back());
  BlockedStream stream(briefly);
  GS_CUDA(cudaMemsetAsync(array->data(), 0, array->size() * sizeof(double), stream.get()));
  array.reset();
  EXPECT_FALSE(stream.is_blocked());
  EXPECT_EQ(stream.finish(), cudaSuccess);
}

}  // namespace
}  // namespace graphsolve::testing
