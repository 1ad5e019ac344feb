#include "solver/api/loaded_problem.hpp"

namespace graphsolve {

SolutionError LoadedProblem::error_against(View<double> exact) const {
  const VectorSpace& space = linear_operator().space();
  if (linear_operator().has_constant_null_space()) {  // x is defined up to a constant, and has zero mean.
    const Buffer<double> mean(executor_, 1);
    run_now(executor_, [&](Recorder& rec) { space.remove_mean(rec, exact, mean.data()); });
  }
  const Difference difference = space.difference(executor_, x(), exact);
  return {difference.root_mean_square, difference.largest};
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
