#include "tests/support/solving.hpp"

#include "solver/study/config/config_file.hpp"

namespace graphsolve::testing {

Solution solve_with(Executor& executor, LinearSolver& solver, const Vector& b, const Vector& start) {
  const Buffer<double> rhs(executor, b);
  const Buffer<double> x(executor, start.empty() ? Vector(b.size(), 0) : start);
  const SolveResult result = solver.solve(rhs.view(), x.view());
  return {result, x.download(), solver.residual_history()};
}

Config config_of(const std::string& problem, const std::string& rest) {
  return ConfigFile::from_text("problem: {" + problem + "}\n" + rest).point(0);
}

Solution SolverTest::solve(const SparseMatrix& a, const Vector& b, const Options& options, const Vector& start,
                           bool constant_null_space) {
  const CsrOperator matrix(executor(), a, constant_null_space ? NullSpace::constant : NullSpace::none);
  LinearSolver solver(executor(), run_options());
  solver.set_operator(matrix, options);
  return solve_with(executor(), solver, b, start);
}

Solution SolverTest::solve(const Config& config) {
  problem_ = load_problem(executor(), config);
  problem_->reset_solution();
  LinearSolver solver(executor(), run_options());
  problem_->hand_operator_to(solver, config.solver, 1);
  const SolveResult result = solver.solve(problem_->b(), problem_->x());
  return {result, to_host(executor(), problem_->x()), solver.residual_history()};
}

Count SolverTest::iterations_for(const std::string& problem, const std::string& solver) {
  SCOPED_TRACE(problem + " / " + solver);
  Config config = config_of(problem, "solver: {" + solver + "}");
  auto& grid_problem = std::get<GridProblem>(config.problem);
  const Vector b = random_vector(grid_problem.grid.cells.cells());
  grid_problem.source.values = std::make_shared<const Vector>(b);
  const Solution solution = solve(config);
  EXPECT_EQ(name_of(solution.status), "converged");
  // The assembled matrix rounds its diagonal, which the flux form does not.
  const double allowed = config.solver.rtol + 2 * solution.rounding_floor;
  EXPECT_LE(relative_residual(problem_->assemble(),
                              problem_->linear_operator().has_constant_null_space() ? without_mean(b) : b,
                              solution.x),
            allowed);
  return solution.iterations;
}

void SolverTest::TearDown() {
  problem_.reset();
  ExecutorTest::TearDown();
}

}  // namespace graphsolve::testing
