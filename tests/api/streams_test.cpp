#include <malloc.h>

#include <thread>

#include "graphs/cuda/handles.hpp"
#include "tests/support/embedding.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/refreshing.hpp"

namespace graphsolve::testing {
namespace {

using GpuStreams = GpuTest;

const Options on_gpu{.rtol = 1e-11, .device = Device::gpu()};

/// A graph as a simulation code would make it, with CUDA's own calls.
class CallersGraph {
 public:
  explicit CallersGraph(const std::function<void(cudaStream_t)>& work) {
    GS_CUDA(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal));
    work(stream());
    cudaGraph_t captured = nullptr;
    GS_CUDA(cudaStreamEndCapture(stream(), &captured));
    const Graph graph(captured);
    cudaGraphExec_t executable = nullptr;
    GS_CUDA(cudaGraphInstantiate(&executable, captured));
    executable_.reset(executable);
  }

  cudaStream_t stream() const { return stream_.get(); }
  void launch() const { GS_CUDA(cudaGraphLaunch(executable_.get(), stream())); }

 private:
  Stream stream_ = make_stream();
  GraphExec executable_;
};

std::size_t heap_in_use() {
#if __GLIBC_PREREQ(2, 33)
  return mallinfo2().uordblks;
#else
  return mallinfo().uordblks;
#endif
}

void copy_on(cudaStream_t stream, void* to, const void* from, std::size_t bytes) {
  GS_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

TEST_F(GpuStreams, ACallersGraphReplayedAThousandTimesGivesTheBlockingAnswers) {
  constexpr Count cells = Count{40} * 30;
  constexpr Count replays = 1000;
  GridMatrix a{{40, 30}};
  a.boundary.fill(Boundary::neumann());
  Solver solver(a, on_gpu);
  const Vector all_b = random_vector(cells * replays);
  const Array sources(Device::gpu(), all_b);
  Array answers(Device::gpu(), cells * replays);
  Array b(Device::gpu(), cells);
  Array x(Device::gpu(), cells);
  Array seen_next(Device::gpu(), sizeof(SolveResult) / sizeof(double));
  const CallersGraph graph([&](cudaStream_t stream) {
    GS_CUDA(cudaMemsetAsync(x.data(), 0, cells * sizeof(double), stream));
    solver.enqueue(b, x, stream);
    copy_on(stream, seen_next.data(), solver.device_result(), sizeof(SolveResult));
  });
  for (Count n = 0; n < replays; ++n) {
    copy_on(graph.stream(), b.data(), sources.data() + n * cells, cells * sizeof(double));
    graph.launch();
    copy_on(graph.stream(), answers.data() + n * cells, x.data(), cells * sizeof(double));
  }
  const SolveResult last = solver.result(graph.stream());
  EXPECT_EQ(name_of(last.status), "converged");
  EXPECT_EQ(seen_next.download().at(2), last.relative_residual);
  EXPECT_EQ(solver.graph_counts().instantiations, 0);

  const Vector all_x = answers.download();
  const auto part = [](const Vector& all, Count n) {
    return Vector(all.begin() + n * cells, all.begin() + (n + 1) * cells);
  };
  for (Count n = 0; n < replays; ++n) ASSERT_EQ(part(all_x, n), solution_of(solver, part(all_b, n))) << n;
}

TEST_F(GpuStreams, ACallersGraphSeesNewValuesAndReportsOtherChanges) {
  for (const Spmv spmv : {Spmv::fused, Spmv::cusparse}) {
    Options options = on_gpu;
    options.spmv = spmv;
    Solver solver(SmallSystem().arrays(), options);
    const Array b(Device::gpu(), SmallSystem().b);
    Array x(Device::gpu(), 6);
    const auto every_other = [&](cudaStream_t stream) { solver.enqueue(b, {x.data(), {2}}, stream); };
    const CallersGraph graph(every_other);
    solver.update_values(Vector{4, -2, -2, 4, -2, -2, 4});
    graph.launch();
    EXPECT_LE(max_difference(x.download(graph.stream()), {0.5, 0, 1, 0, 1.5, 0}), 1e-12);

    solver.update(SmallSystem().arrays());
    x.upload(Vector(6, 9));
    graph.launch();
    EXPECT_TRUE(mentions(solver.explain(solver.result(graph.stream())), {"stale_graph", "Capture it again"}));
    EXPECT_EQ(x.download(), Vector(6, 9));
    const CallersGraph again(every_other);
    again.launch();
    EXPECT_LE(max_difference(x.download(again.stream()), {1, 9, 2, 9, 3, 9}), 1e-12);
  }
}

TEST_F(GpuStreams, EveryCapturedFactorisationFitsIntoALoop) {
  // The libraries behave differently by size, and once a handle has been in a graph.
  for (const Index side : {7, 17, 40, 40, 55, 70}) {
    SparseMatrix a = swirl(side, 50);
    Array values(Device::gpu(), a.values);
    Solver solver(CsrArrays{a.rows, a.offsets, a.columns, values},
                  {.preconditioner = PreconditionerKind::direct, .device = Device::gpu()});
    const Vector source = random_vector(a.rows);
    const Array b(Device::gpu(), source);
    Array x(Device::gpu(), a.rows);
    for (const double factor : {2, 3}) {
      const CallersGraph graph([&](cudaStream_t stream) {
        solver.enqueue_update(stream);
        solver.enqueue(b, x, stream);
      });
      values.upload(a.values = times(factor, a.values));
      graph.launch();
      EXPECT_EQ(solver.result(graph.stream()).iterations, 1) << side;
      EXPECT_LE(relative_residual(a, source, x.download()), 1e-10) << side;
    }
  }
}

TEST_F(GpuStreams, TwoSolversAndTwoSolvesShareOneReplayThatIsPatched) {
  Solver first(GridMatrix{{16, 16}}, on_gpu);
  Solver second(GridMatrix{{256}}, on_gpu);
  const Vector source = random_vector(256);
  const Array b(Device::gpu(), source);
  std::array x{Array(Device::gpu(), 256), Array(Device::gpu(), 256),
               Array(Device::gpu(), 256, Memory::managed)};
  Replay replay;
  for (const double reaction : {1, 50}) {
    first.update(GridMatrix{.cells = {16, 16}, .reaction = reaction});
    replay.record([&](StreamHandle stream) {
      const Call call{.stream = stream, .start_from_zero = true};
      first.enqueue(b, x[0], call);
      second.enqueue(x[0], x[1], call);
      first.enqueue(x[1], x[2], call);
    });
    replay.launch();
    const Vector answer = x[2].download();
    EXPECT_EQ(answer, solution_of(first, solution_of(second, solution_of(first, source))));
  }
  EXPECT_EQ(replay.graph_counts().instantiations, 1);
  EXPECT_EQ(replay.graph_counts().updates, 1);
}

TEST_F(GpuStreams, EnqueuedSolvesKeepTheirOrderAndBuffersAcrossStreams) {
  constexpr Count cells = Count{300} * 300;
  Solver solver(GridMatrix{{300, 300}}, on_gpu);
  const Vector all_b = random_vector(20 * cells);
  const Array b(Device::gpu(), all_b);
  Array x(Device::gpu(), 20 * cells);
  const std::array streams{make_stream(), make_stream()};
  for (Count n = 0; n < 20; ++n)
    solver.enqueue(b.data() + n * cells, x.data() + n * cells, streams.at(n % 2).get());
  EXPECT_EQ(name_of(solver.result().status), "converged");
  EXPECT_EQ(solver.graph_counts().instantiations, 1);
  const Vector all_x = x.download();
  for (Count n = 0; n < 20; ++n) {
    const Vector expected = solution_of(solver, {all_b.begin() + n * cells, all_b.begin() + (n + 1) * cells});
    EXPECT_TRUE(std::equal(expected.begin(), expected.end(), all_x.begin() + n * cells)) << n;
  }
}

TEST_F(GpuStreams, PinnedArraysCanBeEnqueuedAndPageableOnesCannot) {
  Solver solver(SmallSystem().arrays(), on_gpu);
  Vector x(3);
  EXPECT_TRUE(refuses([&] { solver.enqueue(SmallSystem().b, x); }, {"pageable"}));
  void* memory = nullptr;
  GS_CUDA(cudaMallocHost(&memory, 6 * sizeof(double)));
  const Handle<double*, cudaFreeHost> pinned(static_cast<double*>(memory));
  std::ranges::copy(Vector{0, 0, 4, 0, 0, 0}, pinned.get());
  solver.enqueue(pinned.get(), pinned.get() + 3);
  EXPECT_EQ(name_of(solver.result().status), "converged");
  EXPECT_LE(max_difference({pinned.get() + 3, pinned.get() + 6}, {1, 2, 3}), 1e-12);
}

TEST_F(GpuStreams, PreconditionWaitsForPageableArraysOutsideACapture) {
  Solver solver(SmallSystem().arrays(),
                {.preconditioner = PreconditionerKind::jacobi, .device = Device::gpu()});
  Vector z(3);
  for (const double size : {2, 6}) {
    solver.precondition(Vector{size, 2 * size, 3 * size}, z);
    EXPECT_LE(max_difference(z, {size / 2, size, 1.5 * size}), 1e-12);
  }
  const CallersGraph graph([&](cudaStream_t stream) {
    EXPECT_TRUE(refuses([&] { solver.precondition(Vector(3), z, stream); }, {"pageable"}));
  });
}

TEST_F(GpuStreams, CallsThatWaitAreRefusedInACaptureWhichStaysValid) {
  Solver solver(SmallSystem().arrays(), on_gpu);
  const Array b(Device::gpu(), SmallSystem().b);
  Array x(Device::gpu(), 3);
  const CallersGraph graph([&](cudaStream_t stream) {
    EXPECT_TRUE(refuses([&] { return solver.solve(b, x, stream); }, {"use enqueue"}));
    EXPECT_TRUE(refuses([&] { solver.update(SmallSystem().arrays(), stream); }, {"use enqueue"}));
    EXPECT_TRUE(refuses([&] { solver.enqueue(b, {}, stream); }, {"x is null"}));
    solver.enqueue(b, x, stream);
  });
  graph.launch();
  EXPECT_LE(max_difference(x.download(graph.stream()), {1, 2, 3}), 1e-12);
}

TEST_F(GpuStreams, AnotherThreadsSolverLeavesAGlobalCaptureIntact) {
  Solver solver(SmallSystem().arrays(), on_gpu);
  const Array b(Device::gpu(), SmallSystem().b);
  Array x(Device::gpu(), 3);
  const CallersGraph graph([&](cudaStream_t stream) {
    solver.prepare(b, x);
    std::jthread([] {
      Solver other(GridMatrix{{20, 20}}, on_gpu);
      other.update(GridMatrix{{30, 30}});
      Array shared(Device::gpu(), 900, Memory::shareable);
      EXPECT_EQ(name_of(other.solve(Vector(900, 1), shared).status), "converged");
    }).join();
    solver.enqueue(b, x, stream);
  });
  graph.launch();
  EXPECT_LE(max_difference(x.download(graph.stream()), {1, 2, 3}), 1e-12);
}

TEST_F(GpuStreams, ACallbackThatBreaksTheCaptureIsAnErrorAndNoCrash) {
  int calls = 0;
  const auto waits_in_the_loop = [&](const double* x, double* y, StreamHandle stream) {
    copy_on(stream, y, x, 3 * sizeof(double));
    if (++calls == 3) GS_CUDA(cudaStreamSynchronize(stream));
  };
  Solver solver(CustomOperator{3, waits_in_the_loop}, on_gpu);
  const Array b(Device::gpu(), Vector{1, 2, 3});
  Array x(Device::gpu(), 3);
  Replay replay;
  const auto record = [&] { replay.record([&](StreamHandle stream) { solver.enqueue(b, x, stream); }); };
  EXPECT_TRUE(refuses<MachineError>(record, {"cudaStreamSynchronize"}));
  record();
  replay.launch();
  EXPECT_EQ(x.download(), (Vector{1, 2, 3}));
}

TEST_F(GpuStreams, TwoThousandSolversLeakNothing) {
  const auto rounds = [](int count) {
    for (int round = 0; round < count; ++round) {
      Solver solver =
          round % 2 == 0 ? Solver(GridMatrix{{8, 8}}, on_gpu) : Solver(SmallSystem().arrays(), on_gpu);
      solution_of(solver, Vector(solver.rows(), 1));
    }
    std::size_t free = 0;
    std::size_t total = 0;
    GS_CUDA(cudaMemGetInfo(&free, &total));
    return std::pair(static_cast<double>(total - free), static_cast<double>(heap_in_use()));
  };
  const auto [device_before, host_before] = rounds(100);
  const auto [device_after, host_after] = rounds(2000);
  EXPECT_LE(host_after - host_before, 2000 * 64);
  EXPECT_LE(device_after, device_before);
}

}  // namespace
}  // namespace graphsolve::testing
