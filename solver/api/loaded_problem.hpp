#pragma once

#include "solver/api/linear_solver.hpp"
#include "solver/config/config.hpp"
#include "solver/io/npy.hpp"
#include "solver/io/report.hpp"

namespace graphsolve {

/// A configuration's A, b and x in an executor's memory.
class LoadedProblem {
 public:
  explicit LoadedProblem(Executor& executor) : executor_(executor) {}

  /// Keeps the arrays of the problem before where they fit. In a time-dependent run, b is left to the stepper.
  void load(const Config& config);

  /// Sets x to the initial guess, or to the initial condition.
  void reset_solution();
  void hand_operator_to(LinearSolver& solver, const SolverOptions& options);

  View<double> b() const { return b_.view(); }
  View<double> x() const { return x_.view(); }
  GridSystem& grid_system() { return *grid_; }

  /// Empty unless an exact solution is given.
  std::optional<SolutionError> measure_error(double t);
  SparseMatrix assemble();
  bool has_constant_null_space() { return linear_operator().has_constant_null_space(); }
  /// How x is laid out in a .npy file.
  Shape shape() const;
  /// Fills in the sizes.
  void describe(Report& report) const;

 private:
  void load_grid(const GridProblem& problem, const std::optional<TimeInterval>& time);
  void load_matrix(const MatrixProblem& problem, Spmv spmv);
  void size_vectors(Count size);
  const LinearOperator& linear_operator();

  Executor& executor_;
  Buffer<double> b_, x_;

  std::unique_ptr<GridSystem> grid_;
  Field start_;
  double start_time_ = 0;

  MatrixProblem matrix_problem_;
  std::unique_ptr<CsrMatrix> matrix_;
};

}  // namespace graphsolve
