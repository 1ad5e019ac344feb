#include <fmt/format.h>

#include <numeric>

#include "tests/support/expect_error.hpp"
#include "tests/support/solving.hpp"

namespace graphsolve::testing {
namespace {

class TimeStepping : public SolverTest {
 protected:
  struct Run {
    Vector u;
    Vector times;
    double error = 0;
    GraphCounts first_graph, graph;
    std::size_t first_bytes = 0, bytes = 0;
  };

  Run run(const std::string& problem, const std::string& time) {
    const Config config = config_of(problem, "solver: {rtol: 1e-12}\ntime: {" + time + "}");
    const auto owner = load_problem(executor(), config);
    LoadedProblem& loaded = *owner;
    loaded.reset_solution();
    LinearSolver solver(executor(), run_options());
    TimeStepper stepper(executor(), *loaded.system(), config.time.value_or(TimeInterval{}));
    Run result;
    while (!stepper.finished()) {
      if (stepper.begin_step(loaded.x(), loaded.b())) loaded.hand_operator_to(solver, config.solver, 1);
      EXPECT_EQ(solver.solve(loaded.b(), loaded.x()).status, Status::converged);
      result.graph = solver.graph_counts();
      result.bytes = executor().held_bytes();
      if (result.times.empty()) {
        result.first_graph = result.graph;
        result.first_bytes = result.bytes;
      }
      result.times.push_back(stepper.time());
    }
    result.u = to_host(executor(), loaded.x());
    result.error = loaded.measure_error(stepper.time()).value_or(SolutionError{}).max;
    return result;
  }
};
GS_ON_EVERY_EXECUTOR(TimeStepping);

TEST_P(TimeStepping, TheSchemesAreFirstAndSecondOrder) {
  // Linear in space, so that all error is the time step's. Source, walls and coefficients all depend on t.
  const std::string problem =
      "grid: {cells: [6, 5]}, diffusion: (1 + t)/10, reaction: t*(1 + y), exact: &u (1 + x + 2*y)*sin(2*t),"
      "source: (1 + x + 2*y)*(2*cos(2*t) + t*(1 + y)*sin(2*t)), boundary: {all: {dirichlet: *u},"
      "x_max: {robin: {a: 1 + t, b: 1, value: (1 + t)*(2.1 + 2*y)*sin(2*t)}}}";
  for (const auto& [scheme, order] : {std::pair("backward_euler", 1), {"crank_nicolson", 2}}) {
    for (const std::string step : {"1", "(1 + t)"}) {
      const auto error = [&, name = scheme](int n) {
        return run(problem,
                   fmt::format("initial: *u, start: 0.5, end: 1.5, step: {}/{}, scheme: {}", step, n, name))
            .error;
      };
      EXPECT_NEAR(std::log2(error(100) / error(200)), order, 0.1) << scheme << step;
    }
  }
}

TEST_P(TimeStepping, AnEigenvectorDecaysByTheSchemesFactor) {
  const double lambda_dt = 0.01 * std::pow(32 * std::sin(M_PI / 32), 2);
  for (const auto& [scheme, factor] : {std::pair("backward_euler", 1 / (1 + lambda_dt)),
                                       {"crank_nicolson", (2 - lambda_dt) / (2 + lambda_dt)}}) {
    const Run result =
        run("grid: {cells: [16]}", fmt::format("initial: sin(pi*x), end: 0.1, step: 0.01, scheme: {}", scheme));
    EXPECT_NEAR(result.u[3], std::pow(factor, 10) * std::sin(M_PI * 3.5 / 16), 1e-11);
    EXPECT_EQ(result.times.size(), 10U);
    EXPECT_EQ(result.graph.updates, 0);
  }
}

TEST_P(TimeStepping, AClosedBoxKeepsItsHeatAndTheLastStepLandsOnTheEnd) {
  const Run result = run("grid: {cells: [20, 10]}, diffusion: 1 + x, boundary: {all: {neumann: 0}}",
                         "initial: 4*x, end: 0.25, step: 0.1");
  EXPECT_NEAR(std::accumulate(result.u.begin(), result.u.end(), 0.0) / 200, 2, 1e-10);
  EXPECT_EQ(result.times, (Vector{0.1, 0.2, 0.25}));
}

TEST_P(TimeStepping, AThousandVaryingStepsNeedNoNewGraphOrMemory) {
  const Run result = run("grid: {cells: [12, 12]}, diffusion: 1 + x*t, source: sin(9*t)*y",
                         "end: 1, step: 9e-4*(1 + 0.3*sin(50*t))");
  EXPECT_GT(result.times.size(), 1000U);
  EXPECT_EQ(result.bytes, result.first_bytes);
  EXPECT_EQ(result.graph.instantiations, result.first_graph.instantiations);
  EXPECT_EQ(result.graph.updates, result.graph.instantiations * (std::ssize(result.times) - 1));
}

TEST_P(TimeStepping, AStepThatStopsBeingPositiveIsRefused) {
  EXPECT_TRUE(refuses([&] { run("grid: {cells: [4]}", "end: 1, step: 'if(t < 0.4, 0.25, 0)'"); },
                      {"time.step", "t = 0.5"}));
}

}  // namespace
}  // namespace graphsolve::testing
