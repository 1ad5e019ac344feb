#include "solver/engine/left_null_vector.hpp"
#include "solver/linalg/vector_kernels.hpp"
#include "solver/operators/csr/csr_operator.hpp"
#include "solver/study/loaded_problem.hpp"

namespace graphsolve {
namespace {

class LoadedMatrix final : public LoadedProblem {
 public:
  LoadedMatrix(Executor& executor, const MatrixProblem& problem, const Config& config)
      : LoadedProblem(executor),
        problem_(problem),
        matrix_(executor, problem.a->matrix, problem.null_space, config.solver.spmv),
        b_(executor, std::ssize(*problem.rhs), config.memory),
        x_(executor, b_.size(), config.memory) {
    b_.upload(*problem.rhs);
    follow_left_null_vector(matrix_, config.solver);
  }

  bool try_reload(const Config& config) override {
    const auto* problem = std::get_if<MatrixProblem>(&config.problem);
    if (problem == nullptr || problem->a != problem_.a || std::ssize(*problem->rhs) != b_.size() ||
        problem->null_space != problem_.null_space)
      return false;
    problem_ = *problem;
    b_.upload(*problem_.rhs);
    return true;
  }

  void reset_solution() override {
    const SharedVector& guess = problem_.initial_guess;
    for (Count start = 0; start < x_.size(); start += matrix_.size()) {
      const View<double> column{x_.data() + start, matrix_.size()};
      if (guess) {
        executor().copy(column.data, guess->data() + start % std::ssize(*guess), column.size * sizeof(double));
      } else {
        run_now(executor(), column.size, Fill{column, 0});
      }
    }
  }
  void hand_operator_to(LinearSolver& solver, const Options& options, double first_reduction) override {
    if (std::exchange(was_handed_over_, true)) {
      solver.set_options(matrix_, options, first_reduction);
    } else {
      solver.set_operator(matrix_, options, first_reduction);
    }
  }

  const LinearOperator& linear_operator() const override { return matrix_; }
  View<double> b() override { return {b_.data() + selected_ * matrix_.size(), matrix_.size()}; }
  View<double> x() const override { return {x_.data() + selected_ * matrix_.size(), matrix_.size()}; }
  Count right_hand_sides() const override { return problem_.right_hand_sides(); }
  void select(Count right_hand_side) override { selected_ = right_hand_side; }

  Shape shape() const override { return {matrix_.size()}; }
  PatchField solution_on_mesh() const override { return {{}, x_.download()}; }
  std::vector<double> assemble_rhs() override { return *problem_.rhs; }
  SparseMatrix assemble() override { return problem_.a->matrix; }

  void describe(Report& report) const override {
    report.unknowns = matrix_.size();
    report.nonzeros = matrix_.nonzeros();
    report.spmv = name_in(spmv_names, matrix_.spmv());
  }

 private:
  MatrixProblem problem_;
  CsrOperator matrix_;
  Buffer<double> b_, x_;
  Count selected_ = 0;
  /// The values never change, so one set-up serves every sweep point.
  bool was_handed_over_ = false;
};

}  // namespace

std::unique_ptr<LoadedProblem> load_matrix(Executor& executor, const Config& config) {
  return std::make_unique<LoadedMatrix>(executor, std::get<MatrixProblem>(config.problem), config);
}

}  // namespace graphsolve
