#pragma once

#include "solver/amr/refiner.hpp"
#include "solver/engine/linear_solver.hpp"
#include "solver/fields/patch.hpp"
#include "solver/study/config/config.hpp"
#include "solver/study/io/npy.hpp"
#include "solver/study/io/report.hpp"

namespace graphsolve {

/// A configuration's A, b and x in an executor's memory. In a time-dependent run, b is left to the stepper.
/// On several ranks each has its part, and whatever comes to the host comes whole to rank 0, and to no other.
class LoadedProblem {
 public:
  explicit LoadedProblem(Executor& executor) : executor_(executor) {}
  LoadedProblem(const LoadedProblem&) = delete;
  LoadedProblem& operator=(const LoadedProblem&) = delete;
  virtual ~LoadedProblem() = default;

  /// Takes another configuration into the same arrays. Returns false if it needs others.
  virtual bool try_reload(const Config& config) = 0;

  /// Sets x to the initial guess, or to the initial condition.
  virtual void reset_solution() = 0;
  /// `first_reduction` is that of StoppingCriteria.
  virtual void hand_operator_to(LinearSolver& solver, const Options& options, double first_reduction) {
    solver.set_operator(linear_operator(), options, first_reduction);
  }
  virtual const LinearOperator& linear_operator() const = 0;
  virtual View<double> b() = 0;
  virtual View<double> x() const = 0;

  /// Only a matrix can have several right-hand sides. `b` and `x` are those of the selected one.
  virtual Count right_hand_sides() const { return 1; }
  virtual void select(Count /*right_hand_side*/) {}

  /// A matrix has no system, and gives null.
  virtual DiscreteSystem* system() { return nullptr; }
  /// Only a mesh that adapts has a refiner.
  virtual Refiner* refiner() { return nullptr; }
  /// Counts the graphs other than the solver's.
  virtual GraphCounts graph_counts() const { return {}; }

  /// A matrix gives null.
  virtual const GridProblem* grid_problem() const { return nullptr; }
  /// Without an exact solution there is no error.
  std::optional<SolutionError> measure_error(double t);

  /// Every unknown of x, for each right-hand side in turn. A matrix has no patches.
  virtual PatchField solution_on_mesh() const { return download(x()); }
  /// The shape of one solution as an array. An adaptive mesh gives that of its root grid.
  virtual Shape shape() const = 0;
  /// x less the exact solution, and any field at the cell centres. Both are in the order of `solution_on_mesh`.
  std::vector<double> download_error(double t);
  std::vector<double> download_samples(const Field& field, double t);
  virtual SparseMatrix assemble() = 0;
  /// The right-hand side that goes with `assemble`.
  virtual std::vector<double> assemble_rhs() = 0;

  /// Fills in the problem's sizes.
  virtual void describe(Report& report) const = 0;

 protected:
  using UseSamples = std::function<void(View<double>)>;

  Executor& executor() const { return executor_; }
  static void describe_grid(const Grid& grid, Count unknowns, Report& report);

  /// Rank 0 gets each rank's values, and the others nothing.
  std::vector<std::vector<double>> collect(std::vector<double> own) const;

 private:
  virtual PatchField download(View<const double> values) const { return {{}, to_host(executor_, values)}; }
  /// Calls `use` with the field at the cell centres. A matrix has none.
  virtual void with_samples(const Field& /*field*/, double /*t*/, const UseSamples& /*use*/) {}
  /// Calls `use` if there is an exact solution.
  void with_exact(double t, const UseSamples& use);

  Executor& executor_;
};

std::unique_ptr<LoadedProblem> load_problem(Executor& executor, const Config& config);

/// The three kinds, of which `load_problem` chooses one.
std::unique_ptr<LoadedProblem> load_matrix(Executor& executor, const Config& config);
std::unique_ptr<LoadedProblem> load_grid(Executor& executor, const Config& config);
std::unique_ptr<LoadedProblem> load_forest(Executor& executor, const Config& config);

}  // namespace graphsolve
