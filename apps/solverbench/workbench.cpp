#include "apps/solverbench/workbench.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "apps/solverbench/bench_kernels.hpp"
#include "solver/fields/field_sampler.hpp"
#include "solver/linalg/vector_kernels.hpp"
#include "solver/study/timing.hpp"

namespace graphsolve::bench {

Grid unit_box(int dimensions, Count cells_per_axis) {
  return {dimensions, {cells_per_axis, cells_per_axis, dimensions == 3 ? cells_per_axis : 1}};
}

std::vector<std::int64_t> counts_of(const Grid& grid) {
  return {grid.cells.counts.begin(), grid.cells.counts.begin() + grid.dimensions};
}

std::string label_of(const Grid& grid) {
  const std::vector<std::int64_t> counts = counts_of(grid);
  if (std::ranges::count(counts, counts[0]) == grid.dimensions)
    return fmt::format("{}^{}", counts[0], grid.dimensions);
  return fmt::format("{}", fmt::join(counts, "x"));
}

GridCoefficients bubble_in(Executor& executor, const Grid& grid, Buffer<double>& storage) {
  const Field field{Formula::compile("if((x - 0.5)^2 + (y - 0.5)^2 + (z - 0.5)^2 < 0.25^2, 1000, 1)")};
  GridCoefficients coefficients;
  coefficients.diffusion.fill(FieldSampler(executor, grid, field).sample(0, storage));
  return coefficients;
}

Workbench::Workbench(Executor& executor, Count size, int repeats)
    : executor_(executor), repeats_(repeats), b_(executor, size), x_(executor, size) {
  run_now(executor, size, FillRandom{b_.view()});
}

double Workbench::time(const std::function<void()>& solve) const {
  std::vector<double> times;
  for (int n = 0; n <= repeats_; ++n) {
    run_now(executor_, x_.size(), Fill{x_.view(), 0});
    const double milliseconds = timed(executor_, solve);
    if (n > 0) times.push_back(milliseconds);
  }
  return median(times);
}

double Workbench::time(LinearSolver& solver, SolveResult& result) const {
  return time([&] { result = solver.solve(b(), x()); });
}

double Workbench::time_to_converge(LinearSolver& solver, SolveResult& result, const std::string& label) const {
  const double milliseconds = time(solver, result);
  if (result.status != Status::converged)
    throw Error(fmt::format("{} ended with status {}", label, name_of(result.status)));
  return milliseconds;
}

Workbench::SetupTimes Workbench::time_setup(const std::function<void()>& discard,
                                            const std::function<LinearSolver&()>& set_up,
                                            const std::function<LinearSolver&()>& refresh) const {
  std::vector<double> setup_times;
  std::vector<double> refresh_times;
  for (int n = 0; n < repeats_; ++n) {
    discard();
    setup_times.push_back(timed(executor_, [&] { set_up().prepare(b(), x()); }));
    refresh_times.push_back(timed(executor_, [&] { refresh().prepare(b(), x()); }));
  }
  return {median(setup_times), median(refresh_times)};
}

}  // namespace graphsolve::bench
