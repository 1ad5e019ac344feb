#include <algorithm>
#include <atomic>
#include <chrono>
#include <semaphore>

#include "graphs/cuda/handles.hpp"
#include "graphs/cuda/memory_pool.hpp"
#include "tests/api/callers.hpp"

namespace graphsolve::testing {
namespace {

using NoWaiting = GpuTest;
using Kind = PreconditionerKind;

const Options on_gpu{.rtol = 1e-11, .device = Device::gpu()};
constexpr Count cells = Count{20} * 20;

/// Holds up a stream until it is opened. It gives way after a while, so that a call that waits fails and does
/// not hang.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) : stream_(stream) { GS_CUDA(cudaLaunchHostFunc(stream, hold, this)); }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() {
    opened_.release();
    EXPECT_EQ(cudaStreamSynchronize(stream_), cudaSuccess);
  }

  bool is_shut() const { return !has_given_way_; }

 private:
  static void hold(void* self) {
    Gate& gate = *static_cast<Gate*>(self);
    gate.has_given_way_ = !gate.opened_.try_acquire_for(std::chrono::seconds(20));
  }

  cudaStream_t stream_;
  std::binary_semaphore opened_{0};
  std::atomic<bool> has_given_way_ = false;
};

class PinnedArray {
 public:
  explicit PinnedArray(const Vector& values) : size_(std::ssize(values)) {
    void* memory = nullptr;
    GS_CUDA(cudaMallocHost(&memory, values.size() * sizeof(double)));
    memory_.reset(static_cast<double*>(memory));
    upload(values);
  }

  double* data() const { return memory_.get(); }
  Count size() const { return size_; }
  void upload(const Vector& values) const { std::ranges::copy(values, data()); }
  Vector download() const { return {data(), data() + size_}; }

 private:
  Count size_;
  Handle<double*, cudaFreeHost> memory_;
};

TEST_F(NoWaiting, EnqueueReturnsBehindABlockedStreamForEveryArrayThatPrepareHasSeen) {
  const GridMatrix grid{{20, 20}};
  Solver solver(grid, on_gpu);
  const Vector source = random_vector(cells);
  const Array b(Device::gpu(), source);
  std::array dense{Array(Device::gpu(), cells), Array(Device::gpu(), cells)};
  const PinnedArray pinned{Vector(cells)};
  Array padded(Device::gpu(), in_ghosts(Vector(cells), 20, 0));
  FloatArray floats(Device::gpu(), Floats(cells));
  const auto with_each_x = [&](const auto& call) {
    call(dense[0]);
    call(pinned);
    call(dense[1]);
    call(inside_ghosts(padded.data(), {20, 20}));
    call(floats);
  };
  const Stream stream = make_stream();
  with_each_x([&](auto&& x) { solver.prepare(b, x); });
  const std::size_t bytes = solver.memory_bytes();
  {
    const Gate gate(stream.get());
    for (int round = 0; round < 2; ++round) {
      with_each_x([&](auto&& x) {
        solver.enqueue(b, x, stream.get());
        EXPECT_TRUE(gate.is_shut());
      });
    }
    EXPECT_EQ(pinned.download(), Vector(cells));
  }
  EXPECT_EQ(solver.memory_bytes(), bytes);
  const Vector x = dense[0].download();
  EXPECT_LE(AssembledGrid(grid).residual(source, x), 1e-10);
  EXPECT_EQ(dense[1].download(), x);
  EXPECT_EQ(pinned.download(), x);
  EXPECT_EQ(padded.download(), in_ghosts(x, 20, 0));
  EXPECT_LE(relative_difference(widened(floats.download()), x), 1e-7);
}

TEST_F(NoWaiting, EnqueueUpdateAndPreconditionReturnBehindABlockedStreamAndKeepItsOrder) {
  const Vector source = random_vector(cells);
  const auto expect_no_wait = [&](Solver solver, Array& array) {
    SCOPED_TRACE(solver.choice());
    const Vector old_x = solution_of(solver, source);
    const Vector old_z = preconditioned(solver, source);
    const Array b(Device::gpu(), source);
    const Array next(Device::gpu(), scaled(array.download(), 4));
    Array x(Device::gpu(), cells);
    Array z(Device::gpu(), cells);
    const bool may_enqueue = solver.options().mode == Mode::loop;
    solver.prepare(b, x);
    const Stream stream = make_stream();
    {
      const Gate gate(stream.get());
      GS_CUDA(cudaMemcpyAsync(array.data(), next.data(), next.size() * sizeof(double), cudaMemcpyDeviceToDevice,
                              stream.get()));
      solver.enqueue_update(stream.get());
      EXPECT_TRUE(gate.is_shut());
      solver.precondition(b, z, stream.get());
      EXPECT_TRUE(gate.is_shut());
      if (may_enqueue) solver.enqueue(b, x, stream.get());
      EXPECT_TRUE(gate.is_shut());
    }
    EXPECT_LE(relative_difference(z.download(), scaled(old_z, 0.25)), 1e-5);
    EXPECT_LE(
        relative_difference(may_enqueue ? x.download() : solution_of(solver, source), scaled(old_x, 0.25)),
        1e-8);
  };
  Array k(Device::gpu(), positive_vector(cells, 2));
  const SparseMatrix a = random_lattice(20, 3);
  Array values(Device::gpu(), a.values);
  for (const Mode mode : {Mode::loop, Mode::replay, Mode::stream}) {
    Options options = on_gpu;
    options.mode = mode;
    expect_no_wait(Solver(GridMatrix{.cells = {20, 20}, .diffusion = k}, options), k);
    for (const Kind kind : {Kind::amg, Kind::ilu0, Kind::chebyshev})
      expect_no_wait(
          Solver(CsrArrays{a.rows, a.offsets, a.columns, values}, with_pair(options, Method::cg, kind)),
          values);
  }
}

TEST_F(NoWaiting, EnqueueUpdateReadsPinnedArrays) {
  const Vector b = random_vector(cells);
  const PinnedArray k(Vector(cells, 1));
  Solver solver(GridMatrix{.cells = {20, 20}, .diffusion = k}, on_gpu);
  const Vector next_k = positive_vector(cells, 2, 5);
  k.upload(next_k);
  EXPECT_LE(
      AssembledGrid({.cells = {20, 20}, .diffusion = next_k}).residual(b, CapturedStep(solver, b).solution()),
      1e-10);

  const SparseMatrix first = random_lattice(20, 3);
  const SparseMatrix next = random_lattice(20, 4, 5);
  const PinnedArray values(first.values);
  solver.update(CsrArrays{first.rows, first.offsets, first.columns, values});
  values.upload(next.values);
  EXPECT_LE(relative_residual(next, b, CapturedStep(solver, b).solution()), 1e-10);
}

TEST_F(NoWaiting, EnqueueUpdateServesBothCsrKernels) {
  const SparseMatrix first = random_lattice(20, 3);
  const SparseMatrix next = random_lattice(20, 4, 5);
  const Vector b = random_vector(cells);
  for (const Spmv spmv : {Spmv::fused, Spmv::cusparse}) {
    Options options = on_gpu;
    options.spmv = spmv;
    Array values(Device::gpu(), first.values);
    Solver solver(CsrArrays{first.rows, first.offsets, first.columns, values}, options);
    CapturedStep step(solver, b);
    values.upload(next.values);
    EXPECT_LE(relative_residual(next, b, step.solution()), 1e-10);
  }
}

TEST_F(NoWaiting, UpdatingAndCapturingAgainHoldsNoMoreMemoryEachTime) {
  const SparseMatrix a = random_lattice(100, 3);
  const Array values(Device::gpu(), a.values);
  const CsrArrays arrays{a.rows, a.offsets, a.columns, values};
  Solver solver(arrays, on_gpu);
  const auto bytes_after = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      solver.update(arrays);
      EXPECT_TRUE(is_success(CapturedStep(solver, random_vector(a.rows)).run().status));
    }
    std::uint64_t used = 0;
    GS_CUDA(cudaMemPoolGetAttribute(MemoryPool::existing(current_gpu())->get(), cudaMemPoolAttrUsedMemCurrent,
                                    &used));
    return used;
  };
  const std::uint64_t early = bytes_after(2);
  EXPECT_LT(bytes_after(10), 2 * early);
}

TEST_F(NoWaiting, BAndXMayBeAllocatedInsideTheCapture) {
  const GridMatrix grid{{20, 20}};
  Solver solver(grid, on_gpu);
  Array source(Device::gpu(), cells);
  Array answer(Device::gpu(), cells);
  constexpr std::size_t bytes = cells * sizeof(double);
  Replay replay(Device::gpu());
  replay.record([&](StreamHandle stream) {
    void* b = nullptr;
    void* x = nullptr;
    GS_CUDA(cudaMallocAsync(&b, bytes, stream));
    GS_CUDA(cudaMallocAsync(&x, bytes, stream));
    GS_CUDA(cudaMemcpyAsync(b, source.data(), bytes, cudaMemcpyDeviceToDevice, stream));
    solver.enqueue(static_cast<double*>(b), static_cast<double*>(x),
                   {.stream = stream, .start_from_zero = true});
    GS_CUDA(cudaMemcpyAsync(answer.data(), x, bytes, cudaMemcpyDeviceToDevice, stream));
    GS_CUDA(cudaFreeAsync(b, stream));
    GS_CUDA(cudaFreeAsync(x, stream));
  });
  for (const unsigned seed : {1, 2}) {
    const Vector b = random_vector(cells, seed);
    source.upload(b);
    replay.launch();
    EXPECT_EQ(name_of(solver.result().status), "converged");
    EXPECT_LE(AssembledGrid(grid).residual(b, answer.download()), 1e-10);
  }
}

}  // namespace
}  // namespace graphsolve::testing
