#include "solver/amr/leaves.hpp"
#include "solver/api/loaded_problem.hpp"
#include "solver/io/array_files.hpp"

namespace graphsolve {
namespace {

/// Its b is left to whoever moves the mesh.
class LoadedForest final : public LoadedProblem {
 public:
  LoadedForest(Executor& executor, const Config& config, const GridProblem& problem,
               const RefinementOptions& refinement)
      : LoadedProblem(executor),
        max_cells_(refinement.max_cells),
        forest_(executor, problem.grid, problem.periodic, max_cells_, config.execution.run) {
    take(config, problem, refinement);
  }

  bool try_reload(const Config& config) override {
    const auto* problem = std::get_if<GridProblem>(&config.problem);
    if (problem == nullptr || !config.refinement || config.refinement->max_cells > max_cells_ ||
        problem->grid != forest_.mesh().root || problem->periodic != forest_.mesh().periodic) {
      return false;
    }
    forest_.reset();
    take(config, *problem, *config.refinement);
    return true;
  }

  void reset_solution() override {
    if (time_) {
      refiner_->start(*time_);
    } else {
      refiner_->start(system_->problem().initial_guess);
    }
  }
  void hand_operator_to(LinearSolver& solver, const SolverOptions& options) override {
    solver.set_operator(*system_, options);
  }

  const LinearOperator& linear_operator() const override { return system_->linear_operator(); }
  View<double> b() override { return fitted(b_); }
  View<double> x() const override { return refiner_->u(); }
  DiscreteSystem* system() override { return system_.get(); }
  Refiner* refiner() override { return refiner_.get(); }
  GraphCounts graph_counts() const override { return forest_.graph_counts(); }

  std::optional<SolutionError> measure_error(double t) override {
    if (!sample_exact(t)) return std::nullopt;
    return error_against(exact_.view());
  }

  std::vector<double> solution() const override { return download_root_means(executor(), forest_, x()); }
  Shape shape() const override { return shape_of(forest_.mesh().root); }
  PatchField solution_on_mesh() const override { return download_leaves(executor(), forest_, x()); }
  SparseMatrix assemble() override { return assemble_leaves(executor(), *system_); }
  std::vector<double> assemble_rhs() override { return weighted_leaves(executor(), forest_, b()); }
  void describe(Report& report) const override {
    describe_grid(forest_.mesh().root, forest_.leaf_cells(), report);
  }

 private:
  /// Every vector is made here, on the root grid, so that the forest knows what growing will cost.
  void take(const Config& config, const GridProblem& problem, const RefinementOptions& refinement) {
    auto system = std::make_unique<CompositeSystem>(executor(), forest_, problem, config.start_time());
    refiner_ = std::make_unique<Refiner>(executor(), *system, refinement);
    system_ = std::move(system);
    time_ = config.time;
    sample_exact(config.end_time());
    system_->compute_rhs(fitted(b_));
  }

  View<double> fitted(Buffer<double>& vector) {
    forest_.space().fit(executor(), vector);
    return vector.view();
  }

  bool sample_exact(double t) {
    const std::optional<Field>& field = system_->problem().exact;
    if (field) BlockSampler(executor(), forest_, *field).sample(t, fitted(exact_));
    return field.has_value();
  }

  Count max_cells_;
  Forest forest_;
  std::unique_ptr<CompositeSystem> system_;
  std::unique_ptr<Refiner> refiner_;
  std::optional<TimeInterval> time_;
  Buffer<double> b_, exact_;
};

}  // namespace

std::unique_ptr<LoadedProblem> load_forest(Executor& executor, const Config& config) {
  return std::make_unique<LoadedForest>(executor, config, std::get<GridProblem>(config.problem),
                                        config.refinement.value_or(RefinementOptions{}));
}

}  // namespace graphsolve
