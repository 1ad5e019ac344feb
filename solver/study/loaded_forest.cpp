#include "solver/amr/leaves.hpp"
#include "solver/study/io/array_files.hpp"
#include "solver/study/loaded_problem.hpp"
#include "solver/study/memory_estimate.hpp"

namespace graphsolve {
namespace {

/// Its b is left to whoever moves the mesh.
class LoadedForest final : public LoadedProblem {
 public:
  LoadedForest(Executor& executor, const Config& config, const GridProblem& problem,
               const RefinementOptions& refinement)
      : LoadedProblem(executor),
        max_cells_(refinement.max_cells),
        forest_(executor, problem.grid, problem.periodic, max_cells_, config.run_options(),
                estimate_bytes_per_refined_cell(problem, config)) {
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
  const LinearOperator& linear_operator() const override { return system_->linear_operator(); }
  View<double> b() override { return fitted(b_); }
  View<double> x() const override { return refiner_->u(); }
  DiscreteSystem* system() override { return system_.get(); }
  Refiner* refiner() override { return refiner_.get(); }
  GraphCounts graph_counts() const override { return forest_.graph_counts(); }
  const GridProblem* grid_problem() const override { return &system_->problem(); }

  Shape shape() const override { return shape_of(forest_.mesh().root); }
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
    if (config.samples_fields()) fitted(samples_);
    if (problem.exact) with_samples(*problem.exact, config.end_time(), [](View<double> /*checked*/) {});
    system_->compute_rhs(fitted(b_));
  }

  View<double> fitted(Buffer<double>& vector) {
    forest_.layout().fit(executor(), vector);
    return vector.view();
  }

  PatchField download(View<const double> values) const override {
    return download_leaves(executor(), forest_, values);
  }
  void with_samples(const Field& field, double t, const UseSamples& use) override {
    BlockSampler(executor(), forest_, field).sample(t, fitted(samples_));
    use(samples_.view());
  }

  Count max_cells_;
  Forest forest_;
  std::unique_ptr<CompositeSystem> system_;
  std::unique_ptr<Refiner> refiner_;
  std::optional<TimeInterval> time_;
  Buffer<double> b_, samples_;
};

}  // namespace

std::unique_ptr<LoadedProblem> load_forest(Executor& executor, const Config& config) {
  return std::make_unique<LoadedForest>(executor, config, std::get<GridProblem>(config.problem),
                                        config.refinement.value_or(RefinementOptions{}));
}

}  // namespace graphsolve
