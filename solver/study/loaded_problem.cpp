#include "solver/study/loaded_problem.hpp"

#include "solver/linalg/sealed_regions.hpp"

namespace graphsolve {

void LoadedProblem::with_exact(double t, const UseSamples& use) {
  const GridProblem* problem = grid_problem();
  if (problem == nullptr || !problem->exact) return;
  with_samples(*problem->exact, t, [&](View<double> exact) {
    if (linear_operator().has_constant_null_space()) {  // x is defined up to a constant, and has zero mean.
      const Buffer<double> mean(executor_, 1);
      run_now(executor_,
              [&](Recorder& rec) { linear_operator().layout().remove_mean(rec, exact, mean.data()); });
    }
    if (const SealedRegions* regions = linear_operator().layout().regions)
      run_now(executor_, [&](Recorder& rec) { regions->record_removal(rec, exact); });
    use(exact);
  });
}

std::optional<SolutionError> LoadedProblem::measure_error(double t) {
  std::optional<SolutionError> error;
  with_exact(t, [&](View<double> exact) {
    const Difference difference = linear_operator().layout().difference(executor_, x(), exact);
    error = {difference.root_mean_square, difference.largest};
  });
  return error;
}

std::vector<double> LoadedProblem::download_error(double t) {
  std::vector<double> error;
  with_exact(t, [&](View<double> exact) { error = download(exact).values; });
  const std::vector<double> solution = download(x()).values;
  for (std::size_t n = 0; n < error.size(); ++n) error[n] = solution[n] - error[n];
  return error;
}

std::vector<double> LoadedProblem::download_samples(const Field& field, double t) {
  std::vector<double> values;
  with_samples(field, t, [&](View<double> samples) { values = download(samples).values; });
  return values;
}

std::vector<std::vector<double>> LoadedProblem::collect(std::vector<double> own) const {
  Communicator& ranks = *communicator_of(executor_);
  std::vector<std::vector<double>> lists(ranks.count());
  lists.front() = std::move(own);
  lists = ranks.deliver(std::move(lists));
  if (ranks.rank() != 0) lists.clear();
  return lists;
}

void LoadedProblem::describe_grid(const Grid& grid, Count unknowns, Report& report) {
  report.unknowns = unknowns;
  report.cells.assign(grid.cells.counts.begin(), grid.cells.counts.begin() + grid.dimensions);
}

std::unique_ptr<LoadedProblem> load_problem(Executor& executor, const Config& config) {
  if (std::holds_alternative<MatrixProblem>(config.problem)) return load_matrix(executor, config);
  return config.refinement ? load_forest(executor, config) : load_grid(executor, config);
}

}  // namespace graphsolve
