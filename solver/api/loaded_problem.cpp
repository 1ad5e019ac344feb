#include "solver/api/loaded_problem.hpp"

#include "solver/io/array_files.hpp"
#include "solver/linalg/vector_kernels.hpp"

namespace graphsolve {

void LoadedProblem::load(const Config& config) {
  std::visit(Overloaded{[&](const GridProblem& problem) { load_grid(problem, config.time); },
                        [&](const MatrixProblem& problem) { load_matrix(problem, config.execution.spmv); }},
             config.problem);
}

void LoadedProblem::load_grid(const GridProblem& problem, const std::optional<TimeInterval>& time) {
  matrix_.reset();
  start_ = time ? time->initial : problem.initial_guess;
  start_time_ = time ? time->start : 0;
  if (grid_ && grid_->problem().grid == problem.grid) {
    grid_->set_problem(problem, start_time_);
    grid_->matrix().set_shift(0);
  } else {
    grid_.reset();
    grid_ = std::make_unique<GridSystem>(executor_, problem, start_time_);
  }
  size_vectors(problem.grid.cells.cells());
  // A bad exact solution should be refused before the solve, not after it.
  if (problem.exact) FieldSampler(executor_, problem.grid, *problem.exact).sample(time ? time->end : 0, b());
  if (!time) grid_->compute_rhs(b());
}

void LoadedProblem::load_matrix(const MatrixProblem& problem, Spmv spmv) {
  grid_.reset();
  if (!matrix_ || problem.a != matrix_problem_.a ||
      problem.constant_null_space != matrix_problem_.constant_null_space) {
    matrix_.reset();
    matrix_ = std::make_unique<CsrMatrix>(executor_, problem.a->matrix, problem.constant_null_space, spmv);
  }
  matrix_problem_ = problem;
  size_vectors(matrix_->size());
  b_.upload(*problem.rhs);
}

void LoadedProblem::size_vectors(Count size) {
  b_.ensure_size(executor_, size);
  x_.ensure_size(executor_, size);
}

void LoadedProblem::reset_solution() {
  if (grid_) {
    FieldSampler(executor_, grid_->problem().grid, start_).sample(start_time_, x());
  } else if (matrix_problem_.initial_guess) {
    x_.upload(*matrix_problem_.initial_guess);
  } else {
    run_now(executor_, x_.size(), Fill{x(), 0});
  }
}

void LoadedProblem::hand_operator_to(LinearSolver& solver, const SolverOptions& options) {
  if (grid_) {
    solver.set_operator(grid_->matrix(), options);
  } else {
    solver.set_operator(matrix_->linear_operator(), options);
  }
}

std::optional<SolutionError> LoadedProblem::measure_error(double t) {
  if (!grid_) return std::nullopt;
  const GridProblem& problem = grid_->problem();
  if (!problem.exact) return std::nullopt;
  const Buffer<double> exact(executor_, x_.size());
  FieldSampler(executor_, problem.grid, *problem.exact).sample(t, exact.view());
  if (has_constant_null_space()) {  // The solution is defined up to a constant, and x has zero mean.
    const Buffer<double> mean(executor_, 1);
    run_now(executor_, exact.size(), MeasureMean{exact.view(), mean.data()});
    run_now(executor_, exact.size(), SubtractMean{exact.view(), mean.data()});
  }
  const Distance distance =
      HostReduction<Distance>(executor_)(x_.size(), MeasureDistance{{}, x(), exact.view()});
  return SolutionError{distance.norm.value() / std::sqrt(static_cast<double>(x_.size())),
                       distance.largest.value()};
}

SparseMatrix LoadedProblem::assemble() {
  return grid_ ? grid_->matrix().assemble() : matrix_problem_.a->matrix;
}

Shape LoadedProblem::shape() const { return grid_ ? shape_of(grid_->problem().grid) : Shape{x_.size()}; }

void LoadedProblem::describe(Report& report) const {
  const Shape axes = shape();
  report.unknowns = x_.size();
  report.cells = grid_ ? Shape(axes.rbegin(), axes.rend()) : Shape();
  report.nonzeros = matrix_ ? std::optional(matrix_->nonzeros()) : std::nullopt;
  report.spmv = matrix_ ? std::optional<std::string>(name_in(spmv_names, matrix_->spmv())) : std::nullopt;
}

const LinearOperator& LoadedProblem::linear_operator() {
  return grid_ ? grid_->matrix().linear_operator() : matrix_->linear_operator();
}

}  // namespace graphsolve
