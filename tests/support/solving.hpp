#pragma once

#include "solver/operators/csr/csr_operator.hpp"
#include "solver/study/loaded_problem.hpp"
#include "tests/support/dense.hpp"
#include "tests/support/executors.hpp"

namespace graphsolve::testing {

struct Solution : SolveResult {
  Vector x;
  Vector history;
};

inline const Options plain_cg{Method::cg, PreconditionerKind::none};
inline const Options jacobi_cg{Method::cg, PreconditionerKind::jacobi};
inline const Options jacobi_method{Method::jacobi};

inline Options stopping_at(Options options, double rtol, Count max_iterations = 10'000) {
  options.rtol = rtol;
  options.max_iterations = max_iterations;
  return options;
}

/// An empty `start` is zero.
Solution solve_with(Executor& executor, LinearSolver& solver, const Vector& b, const Vector& start = {});

/// From the text of a `problem` section without its braces, and any further sections.
Config config_of(const std::string& problem, const std::string& rest = "");

class SolverTest : public ExecutorTest {
 protected:
  Solution solve(const SparseMatrix& a, const Vector& b, const Options& options, const Vector& start = {},
                 bool constant_null_space = false);

  /// With the configuration's own right-hand side.
  Solution solve(const Config& config);
  /// Of the problem last given to `solve`.
  double max_error() { return problem_->measure_error(0).value_or(SolutionError{1e300, 1e300}).max; }

  /// With a random right-hand side. Checks the residual independently, and returns the iteration count.
  Count iterations_for(const std::string& problem, const std::string& solver = "");

  void TearDown() override;

 private:
  std::unique_ptr<LoadedProblem> problem_;
};

}  // namespace graphsolve::testing
