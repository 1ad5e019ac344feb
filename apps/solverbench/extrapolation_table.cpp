#include <fmt/format.h>

#include <cmath>

#include "apps/solverbench/tables.hpp"
#include "apps/solverbench/timed_calls.hpp"
#include "solver/study/timing.hpp"

namespace graphsolve::bench {
namespace {

/// Samples a Gaussian bump at the cells' centres.
std::vector<double> bump(const Grid& grid, const std::array<double, 3>& centre, double width) {
  const auto nx = static_cast<Index>(grid.cells[0]);
  const auto ny = static_cast<Index>(grid.cells[1]);
  std::vector<double> values(grid.cells.cells());
  for (Index cell = 0; cell < std::ssize(values); ++cell) {
    const SpaceTime point = grid.centre(cell_from_index(cell, nx, ny), 0);
    double squares = 0;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      const double distance = point.at(axis) - centre.at(axis);
      squares += distance * distance;
    }
    values[cell] = std::exp(-squares / (width * width));
  }
  return values;
}

/// Returns the mean iterations and the median milliseconds of a step, once the history is full.
Figures measure_steps(const Device& device, const Grid& grid, int order) {
  constexpr int first_steps = 6;
  constexpr int steps = 24;
  constexpr double width = 0.1;
  constexpr double distance_per_step = width / 1000;
  Solver solver(GridMatrix{counts_of(grid)},
                {.preconditioner = PreconditionerKind::multigrid, .device = device, .extrapolation = order});
  Array b(device, solver.rows());
  Array x(device, solver.rows());
  double iterations = 0;
  std::vector<double> times;
  for (int step = -first_steps; step < steps; ++step) {
    // No few shapes add up to a bump that travels, so the last solutions never span the next.
    b.upload(bump(grid, {0.4 + distance_per_step * step, 0.45, 0.5}, width));
    const Stopwatch watch;
    const SolveResult result = successful(solver.solve(b, x));
    if (step < 0) continue;
    times.push_back(watch.milliseconds());
    iterations += static_cast<double>(result.iterations);
  }
  return {iterations / steps, median(times)};
}

}  // namespace

Table extrapolation_table(Executor& executor, const Settings& settings) {
  Table table{"extrapolation",
              "A step to 1e-8 from the last solution, with a source that travels a thousandth of its width",
              {"iterations", "step_ms"}};
  for (const Grid& grid : {unit_box(2, 128), unit_box(3, 128)}) {
    for (int order = 0; order <= 3; ++order) {
      const std::string label = fmt::format("{}, order {}", label_of(grid), order);
      if (settings.includes(label, grid.cells.cells()))
        table.rows.push_back({label, measure_steps(device_of(executor), grid, order)});
    }
  }
  return table;
}

}  // namespace graphsolve::bench
