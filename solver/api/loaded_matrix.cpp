#include "solver/api/loaded_problem.hpp"
#include "solver/linalg/csr_matrix.hpp"
#include "solver/linalg/vector_kernels.hpp"

namespace graphsolve {
namespace {

class LoadedMatrix final : public LoadedProblem {
 public:
  LoadedMatrix(Executor& executor, const MatrixProblem& problem, const ExecutionOptions& execution)
      : LoadedProblem(executor),
        problem_(problem),
        matrix_(executor, problem.a->matrix, problem.constant_null_space, execution.spmv),
        b_(executor, matrix_.size(), execution.memory),
        x_(executor, matrix_.size(), execution.memory) {
    b_.upload(*problem.rhs);
  }

  bool try_reload(const Config& config) override {
    const auto* problem = std::get_if<MatrixProblem>(&config.problem);
    if (problem == nullptr || problem->a != problem_.a ||
        problem->constant_null_space != problem_.constant_null_space)
      return false;
    problem_ = *problem;
    b_.upload(*problem_.rhs);
    return true;
  }

  void reset_solution() override {
    if (problem_.initial_guess) {
      x_.upload(*problem_.initial_guess);
    } else {
      run_now(executor(), x_.size(), Fill{x(), 0});
    }
  }
  void hand_operator_to(LinearSolver& solver, const SolverOptions& options) override {
    solver.set_operator(linear_operator(), options);
  }

  const LinearOperator& linear_operator() const override { return matrix_.linear_operator(); }
  View<double> b() override { return b_.view(); }
  View<double> x() const override { return x_.view(); }

  Shape shape() const override { return {x_.size()}; }
  PatchField solution_on_mesh() const override { return {{}, solution()}; }
  SparseMatrix assemble() override { return problem_.a->matrix; }

  void describe(Report& report) const override {
    report.unknowns = x_.size();
    report.nonzeros = matrix_.nonzeros();
    report.spmv = name_in(spmv_names, matrix_.spmv());
  }

 private:
  MatrixProblem problem_;
  CsrMatrix matrix_;
  Buffer<double> b_, x_;
};

}  // namespace

std::unique_ptr<LoadedProblem> load_matrix(Executor& executor, const Config& config) {
  return std::make_unique<LoadedMatrix>(executor, std::get<MatrixProblem>(config.problem), config.execution);
}

}  // namespace graphsolve
