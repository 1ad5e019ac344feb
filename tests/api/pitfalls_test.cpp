// Calls that could give a wrong answer, or hang, without a word.
#include <sys/wait.h>
#include <unistd.h>

#include "tests/api/callers.hpp"
#include "tests/support/expect_error.hpp"

namespace graphsolve::testing {
namespace {

using Pitfalls = EmbeddingTest;
GS_ON_EVERY_EXECUTOR(Pitfalls);

TEST_P(Pitfalls, StridesForAxesThatTheMatrixLacksAreRefused) {
  const SparseMatrix a = laplacian(2, 6);
  Solver solver(CsrArrays{a.rows, a.offsets, a.columns, a.values}, options());
  const Vector b = random_vector(36);
  const Vector before = in_ghosts(b, 6, 7);
  Vector padded = before;
  Vector x(36);
  EXPECT_TRUE(refuses([&] { return solver.solve(b, inside_ghosts(padded.data(), {6, 6})); }, {"strides"}));
  EXPECT_TRUE(refuses([&] { return solver.solve(inside_ghosts(padded.data(), {6, 6}), x); }, {"strides"}));
  EXPECT_EQ(padded, before);

  // A stride that reaches past the whole array cannot have been meant for these cells.
  ASSERT_TRUE(is_success(solver.solve(b, ArrayRef<double>(x.data(), {1, 36, 36})).status));
  EXPECT_LE(relative_residual(a, b, x), 1e-10);

  solver.update(GridMatrix{{6, 6}});
  Vector box(std::size_t{8} * 5 * 4);
  EXPECT_TRUE(refuses([&] { return solver.solve(b, inside_ghosts(box.data(), {6, 3, 2})); }, {"strides"}));
}

TEST_P(Pitfalls, TheHistoryIsEmptyAfterAnUpdateThatChangesTheMethod) {
  const SparseMatrix symmetric = laplacian(2, 10);
  const SparseMatrix flow = swirl(10, 3);
  Solver solver(CsrArrays{symmetric.rows, symmetric.offsets, symmetric.columns, symmetric.values}, options());
  const Vector b = random_vector(100);
  solution_of(solver, b);
  ASSERT_GT(solver.residual_history().size(), 1U);
  const std::string choice = solver.choice();
  solver.update(CsrArrays{flow.rows, flow.offsets, flow.columns, flow.values});
  ASSERT_NE(solver.choice(), choice);
  EXPECT_EQ(solver.residual_history(), Vector());
  solution_of(solver, b);
  EXPECT_EQ(std::ssize(solver.residual_history()), solver.result().iterations + 1);
}

TEST_P(Pitfalls, AStrictReplayRefusesCallsThatWait) {
  const StrictReplay strict;
  const SmallSystem small;
  Solver solver(small.arrays(), options());
  const Array b(device(), small.b);
  Array x(device(), 3);
  // A GPU refuses while it records, and the CPU when it launches.
  const auto replay = [&](const std::function<void(StreamHandle)>& work) {
    Replay graph(device());
    graph.record(work);
    graph.launch();
    graph.wait();
  };
  EXPECT_THROW(replay([&](StreamHandle stream) { solver.update(small.arrays(), stream); }), InputError);
  EXPECT_THROW(replay([&](StreamHandle stream) { solver.update_values(small.values, stream); }), InputError);
  EXPECT_THROW(replay([&](StreamHandle stream) { static_cast<void>(solver.solve(b, x, stream)); }), InputError);
  Replay inner(device());
  inner.record([&](StreamHandle stream) { solver.enqueue(b, x, stream); });
  EXPECT_THROW(replay([&](StreamHandle stream) { inner.launch(stream); }), InputError);
  replay([&](StreamHandle stream) { solver.enqueue(b, x, stream); });
  EXPECT_LE(max_difference(x.download(), {1, 2, 3}), 1e-10);
  EXPECT_LE(max_difference(solution_of(solver, small.b), {1, 2, 3}), 1e-10);
}

TEST_P(Pitfalls, AStrictReplayIsStaleAfterAnUpdateUntilItIsRecordedAgain) {
  const StrictReplay strict;
  const SmallSystem small;
  Solver solver(small.arrays(), options());
  const Array b(device(), small.b);
  Array x(device(), Vector(3, 9));
  const auto work = [&](StreamHandle stream) { solver.enqueue(b, x, stream); };
  Replay replay(device());
  replay.record(work);
  solver.update(small.arrays());
  replay.launch();
  EXPECT_EQ(name_of(solver.result().status), "stale_graph");
  EXPECT_EQ(x.download(), Vector(3, 9));

  replay.record(work);
  solver.update_values(scaled(small.values, 2));
  replay.launch();
  EXPECT_EQ(name_of(solver.result().status), "converged");
  EXPECT_LE(max_difference(x.download(), {0.5, 1, 1.5}), 1e-10);
}

TEST(CpuPitfalls, AnOrdinaryReplayRunsCallsThatWaitAndIsNeverStale) {
  const StrictReplay lenient(false);
  const SmallSystem small;
  Solver solver(small.arrays(), {.rtol = 1e-11, .device = Device::cpu(1)});
  Vector first(3);
  Vector second(3);
  Replay replay(Device::cpu(1));
  replay.record([&](StreamHandle stream) {
    solver.enqueue(small.b, first, stream);
    solver.update(small.arrays(), stream);
    EXPECT_EQ(name_of(solver.solve(small.b, second, stream).status), "converged");
  });
  solver.update(small.arrays());
  replay.launch();
  EXPECT_LE(max_difference(first, {1, 2, 3}), 1e-10);
  EXPECT_LE(max_difference(second, {1, 2, 3}), 1e-10);
}

TEST(CpuPitfalls, AChildForkedAfterAThreadedSolveSolvesOrThrows) {
  // It is large enough for threads to be used.
  const GridMatrix grid{{256, 256}};
  const Options threaded{.device = Device::cpu(2)};
  const Vector b = random_vector(Count{256} * 256);
  Solver solver(grid, threaded);
  const Vector expected = solution_of(solver, b);
  const auto solves_or_throws = [&](const std::function<SolveResult(Vector&)>& solve) {
    try {
      Vector x(b.size());
      return is_success(solve(x).status) && relative_difference(x, expected) < 1e-6;
    } catch (const Error&) {
      return true;
    }
  };

  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(120);
    const bool is_sound = solves_or_throws([&](Vector& x) { return solver.solve(b, x); }) &&
                          solves_or_throws([&](Vector& x) { return Solver(grid, threaded).solve(b, x); });
    _exit(is_sound ? 0 : 1);
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  ASSERT_TRUE(WIFEXITED(status)) << "it hung or crashed, and ended with signal " << WTERMSIG(status);
  EXPECT_EQ(WEXITSTATUS(status), 0);
}

}  // namespace
}  // namespace graphsolve::testing
