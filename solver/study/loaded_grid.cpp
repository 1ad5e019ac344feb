#include "solver/fields/grid_system.hpp"
#include "solver/fields/rough_system.hpp"
#include "solver/study/io/array_files.hpp"
#include "solver/study/loaded_problem.hpp"

namespace graphsolve {
namespace {

std::unique_ptr<StencilSystem> system_for(Executor& executor, const GridProblem& problem, double t) {
  if (problem.is_rough()) return std::make_unique<RoughGridSystem>(executor, problem, t);
  return std::make_unique<GridSystem>(executor, problem, t);
}

class LoadedGrid final : public LoadedProblem {
 public:
  LoadedGrid(Executor& executor, const Config& config)
      : LoadedProblem(executor),
        system_(system_for(executor, std::get<GridProblem>(config.problem), config.start_time())),
        b_(executor, system_->matrix().size(), config.memory),
        x_(executor, b_.size(), config.memory) {
    // Time steps combine whole vectors, with the ghosts that nothing fills.
    for (const Buffer<double>* vector : {&b_, &x_}) {
      if (share() != nullptr) executor.zero(vector->data(), vector->bytes());
    }
    take_rest_of(config);
  }

  bool try_reload(const Config& config) override {
    const auto* problem = std::get_if<GridProblem>(&config.problem);
    if (problem == nullptr || config.refinement || problem->grid != grid() || share() != nullptr) return false;
    const GridProblem& last = system_->problem();
    if (problem->is_rough() != last.is_rough() || problem->stretching != last.stretching) return false;
    system_->set_problem(*problem, config.start_time());
    system_->set_shift(0);
    take_rest_of(config);
    return true;
  }

  void reset_solution() override { system_->sample(start_, start_time_, x()); }
  void hand_operator_to(LinearSolver& solver, const Options& options, double first_reduction) override {
    store_coefficients_for(options, system_->matrix());
    LoadedProblem::hand_operator_to(solver, options, first_reduction);
  }
  const LinearOperator& linear_operator() const override { return system_->linear_operator(); }
  View<double> b() override { return b_.view(); }
  View<double> x() const override { return x_.view(); }
  DiscreteSystem* system() override { return system_.get(); }
  const GridProblem* grid_problem() const override { return &system_->problem(); }

  Shape shape() const override { return shape_of(grid()); }
  SparseMatrix assemble() override {
    system_->matrix().store_coefficients();
    return system_->matrix().assemble();
  }
  std::vector<double> assemble_rhs() override {
    system_->matrix().store_coefficients();
    return whole(own_cells_of(system_->symmetric_rhs(b())));
  }
  PatchField solution_on_mesh() const override {
    PatchField solution = download(x());
    solution.solid = system_->solid_cells();
    if (share() != nullptr && system_->problem().solid) {
      const std::vector<double> all = whole({solution.solid.begin(), solution.solid.end()});
      solution.solid.assign(all.begin(), all.end());
    }
    return solution;
  }
  void describe(Report& report) const override { describe_grid(grid(), grid().cells.cells(), report); }

 private:
  const Grid& grid() const { return system_->problem().grid; }

  const GridShare* share() const { return system_->matrix().share(); }

  std::vector<double> own_cells_of(std::vector<double> vector) const {
    if (share() == nullptr) return vector;
    std::vector<double> own;
    for (const Index cell : system_->matrix().own_cells()) own.push_back(vector[cell]);
    return own;
  }

  /// Joins the values in each rank's box into those of the whole grid.
  std::vector<double> whole(std::vector<double> own) const {
    if (share() == nullptr) return own;
    const std::vector<std::vector<double>> parts = collect(std::move(own));
    std::vector<double> all(parts.empty() ? 0 : grid().cells.cells());
    for (std::size_t rank = 0; rank < parts.size(); ++rank) {
      auto next = parts[rank].begin();
      part_of_array(share()->partition.boxes[rank], shape()).for_each([&](Count n) { all[n] = *next++; });
    }
    return all;
  }

  PatchField download(View<const double> values) const override {
    return {{Patch{grid()}}, whole(own_cells_of(to_host(executor(), values))), system_->problem().stretching};
  }
  void with_samples(const Field& field, double t, const UseSamples& use) override {
    const Buffer<double> samples(executor(), x_.size());
    system_->sample(field, t, samples.view());
    use(samples.view());
  }

  void take_rest_of(const Config& config) {
    const GridProblem& problem = system_->problem();
    start_ = config.time ? config.time->initial : problem.initial_guess;
    start_time_ = config.start_time();
    // A bad exact solution should be refused before the solve, not after it. But it may be anything
    // inside solid and fixed cells, and those that move are not yet where they will be.
    if (problem.exact && !problem.has_moving_cells())
      system_->sample(*problem.exact, config.end_time(), b_.view());
    if (!config.time) system_->compute_rhs(b_.view());
  }

  std::unique_ptr<StencilSystem> system_;
  Buffer<double> b_, x_;
  Field start_;
  double start_time_ = 0;
};

}  // namespace

std::unique_ptr<LoadedProblem> load_grid(Executor& executor, const Config& config) {
  return std::make_unique<LoadedGrid>(executor, config);
}

}  // namespace graphsolve
