#include "solver/study/session.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/pairs.hpp"
#include "tests/support/solving.hpp"
#include "tests/support/studies.hpp"

// Following a run while it lasts, and stopping it.
namespace graphsolve::testing {
namespace {

using Watching = StudyTest;
GS_ON_EVERY_EXECUTOR(Watching);

TEST_P(Watching, ProgressComesFromInsideASolve) {
  std::atomic<bool> stop = false;
  std::vector<Count> iterations;
  std::string last;
  const auto note = [&](const std::string& line) {
    if (stop || !line.starts_with("iteration") || !line.ends_with("left")) return;
    std::string digits = last = line;
    std::erase(digits, ',');
    iterations.push_back(std::stoll(digits.substr(digits.find(' '))));
    stop = iterations.size() == 2;
  };
  const Report report =
      run("problem: {grid: {cells: [8, 8]}, source: 1}\n"
          "solver: {method: jacobi, relaxation: 1e-12, max_iterations: 1e11}",
          {.stop_request = &stop, .show_progress = note});
  EXPECT_EQ(name_of(report.status), "interrupted");
  ASSERT_EQ(iterations.size(), 2U);
  EXPECT_LT(iterations[0], iterations[1]);
  EXPECT_LE(iterations[1], report.solves.back().iterations);
  EXPECT_TRUE(mentions(last, {"residual 1.0e+00, about "}));
  if (GetParam().gpu && run_options().mode == Mode::loop) {
    EXPECT_EQ(report.graph.launches, 1);
  }
}

TEST_P(Watching, AStopAbandonsASetUpOnlyIfAResultIsSafe) {
  const Config config =
      file_of("problem: {grid: {cells: [20, 20]}, source: x}\nsolver: {preconditioner: amg}").point(0);
  for (const bool is_safe : {false, true}) {
    std::atomic<bool> stop = false;
    Session session(config, {.stop_request = &stop, .may_abandon = [=] { return is_safe; }});
    Timings times;
    session.load(config, times);
    Status status = Status::not_run;
    const auto solve = [&] {
      session.solve(config, times, [&](const SolveResult& result, auto /*t*/) { status = result.status; });
    };
    stop = true;
    if (is_safe) {
      EXPECT_THROW(solve(), Abandoned);
    } else {
      solve();
    }
    EXPECT_EQ(name_of(status), is_safe ? "not_run" : "interrupted");
    stop = false;
    solve();
    EXPECT_EQ(name_of(status), "converged");
  }
}

TEST_P(Watching, ASweepThatEndsBetweenPointsKeepsTheLastSolution) {
  const std::string base = "problem: {grid: {cells: [8]}, source: 1, diffusion: 1.5 - x}\n";
  EXPECT_TRUE(refuses(
      [&] {
        run(base + "sweep: {problem.grid: [{cells: 8}, {cells: 9, upper: 2}]}\noutput: {solution: $/u.npy}");
      },
      {"problem.diffusion"}));
  run(base + "output: {solution: $/first.npy}");
  EXPECT_EQ(values_in("u.npy"), values_in("first.npy"));
}

TEST(Stopping, AnAdaptiveRunCanBeLeftAtAnyStep) {
  for (const std::string time : {"", "\ntime: {end: 0.3, step: 0.1}"}) {
    Config config = config_of("grid: {cells: [8, 8]}, source: 'if(x < 0.3, 50, 0)', diffusion: 1 + 9*x*y",
                              "refinement: {tolerance: 1e-3, max_level: 2, every: 1}" + time);
    config.solver.device = Device::cpu(1);
    int abandoned = 0;
    std::atomic<bool> stop = true;
    for (int last_step = 1; stop; last_step += 7) {
      stop = false;
      bool has_solved = false;
      Session session(config, {.stop_request = &stop, .may_abandon = [&] { return has_solved; }});
      int steps = 0;
      session.executor().set_heartbeat([&] { stop = has_solved && ++steps >= last_step; });
      Timings times;
      session.load(config, times);
      try {
        session.solve(config, times, [&](const SolveResult& result, auto /*t*/) {
          has_solved = true;
          EXPECT_TRUE(result.status == Status::converged || result.status == Status::interrupted);
        });
      } catch (const Abandoned&) {
        ++abandoned;
      }
    }
    EXPECT_GT(abandoned, 0);
  }
}

TEST(Stopping, OnTheCpuAnyStepOfAnIterationCanBeTheLast) {
  Config config = config_of("grid: {cells: [40, 36]}, source: 1 + x, diffusion: 1 + 9*x*y");
  for (const Options& pair : every_pair({.rtol = 1e-12, .restart = 2}, true)) {
    config.solver = pair;
    config.solver.device = Device::cpu(1);
    SCOPED_TRACE(name_of(config.solver));
    std::atomic<bool> stop = false;
    Session session(config, {.stop_request = &stop});
    Timings times;
    session.load(config, times);
    LoadedProblem& problem = session.problem();
    const SparseMatrix a = problem.assemble();
    for (int last_step = 1; last_step < 30; ++last_step) {
      stop = false;
      int steps = 0;
      Count finished = 0;
      session.executor().control()->progress = {};
      session.executor().set_heartbeat([&] {
        if (session.executor().progress().steps == 0 || ++steps != last_step) return;
        stop = true;
        finished = session.executor().progress().steps;
      });
      session.solve(config, times, [&](const SolveResult& result, auto /*t*/) {
        EXPECT_EQ(name_of(result.status), "interrupted");
        EXPECT_EQ(result.iterations, finished);
        const double residual = relative_residual(a, problem.assemble_rhs(), problem.solution_on_mesh().values);
        EXPECT_NEAR(result.relative_residual, residual, 1e-6 * residual + 1e-13);
      });
    }
  }
}

}  // namespace
}  // namespace graphsolve::testing
