#include "solver/engine/left_null_vector.hpp"
#include "solver/linalg/vector_kernels.hpp"
#include "solver/operators/csr/csr_operator.hpp"
#include "solver/study/loaded_problem.hpp"

namespace graphsolve {
namespace {

CsrOperator operator_for(Executor& executor, const MatrixProblem& problem, const Options& options) {
  const SparseMatrix& a = problem.a->matrix;
  if (executor.network() == nullptr) return {executor, a, problem.null_space, options.spmv};
  const Count first = problem.first_row;
  const Count end = problem.end_row;
  std::vector<Index> offsets(a.offsets.begin() + first, a.offsets.begin() + end + 1);
  for (Index& offset : offsets) offset -= a.offsets[first];
  return {executor, CsrArrays{end - first, offsets, a.columns.data() + a.offsets[first],
                              a.values.data() + a.offsets[first], 0, problem.null_space}};
}

class LoadedMatrix final : public LoadedProblem {
 public:
  LoadedMatrix(Executor& executor, const MatrixProblem& problem, const Config& config)
      : LoadedProblem(executor),
        problem_(problem),
        matrix_(operator_for(executor, problem, config.solver)),
        b_(executor, problem.rhs.columns * matrix_.size(), config.memory),
        x_(executor, b_.size(), config.memory) {
    upload(problem.rhs, b_);
    follow_left_null_vector(matrix_, config.solver);
  }

  bool try_reload(const Config& config) override {
    const auto* problem = std::get_if<MatrixProblem>(&config.problem);
    if (problem == nullptr || matrix_.share() != nullptr || problem->a != problem_.a ||
        problem->rhs.columns != right_hand_sides() || problem->null_space != problem_.null_space)
      return false;
    problem_ = *problem;
    upload(problem_.rhs, b_);
    return true;
  }

  void reset_solution() override {
    for (Count start = 0; start < x_.size(); start += matrix_.size())
      run_now(executor(), matrix_.size(), Fill{{x_.data() + start, matrix_.size()}, 0});
    if (problem_.initial_guess.values) upload(problem_.initial_guess, x_);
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
  Count right_hand_sides() const override { return problem_.rhs.columns; }
  void select(Count right_hand_side) override { selected_ = right_hand_side; }

  Shape shape() const override { return {rows()}; }
  PatchField solution_on_mesh() const override { return {{}, whole(x_)}; }
  std::vector<double> assemble_rhs() override { return whole(b_); }
  SparseMatrix assemble() override { return problem_.a->matrix; }

  void describe(Report& report) const override {
    report.unknowns = rows();
    report.nonzeros = problem_.a->matrix.nonzeros();
    report.spmv = name_in(spmv_names, matrix_.spmv());
  }

 private:
  Count rows() const { return problem_.a->matrix.rows; }

  std::vector<double> whole(const Buffer<double>& columns) const {
    if (matrix_.share() == nullptr) return columns.download();
    std::vector<double> all;
    for (Count n = 0; n < right_hand_sides(); ++n) {
      const View<double> own{columns.data() + n * matrix_.size(), matrix_.view().rows};
      for (const std::vector<double>& part : collect(to_host(executor(), own)))
        all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }

  /// A single vector goes to every column.
  void upload(const OwnRows& given, const Buffer<double>& columns) const {
    const Count own_rows = matrix_.view().rows;
    for (Count n = 0; n < right_hand_sides(); ++n)
      executor().copy(columns.data() + n * matrix_.size(), given.values->data() + n % given.columns * own_rows,
                      own_rows * sizeof(double));
  }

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
