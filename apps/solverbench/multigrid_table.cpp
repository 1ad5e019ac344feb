#include "apps/solverbench/tables.hpp"

namespace graphsolve::bench {
namespace {

struct Case {
  Grid grid;
  bool bubble = false;
  /// No wall lets anything through, so constants are in the null space.
  bool closed = false;
};

Table::Row measure(Executor& executor, const Case& problem, const std::string& label,
                   const Settings& settings) {
  const Count cells = problem.grid.cells.cells();
  const std::size_t held_before = executor.held_bytes();
  const Workbench vectors(executor, cells, settings.repeats);
  Buffer<double> diffusion;
  GridCoefficients coefficients =
      problem.bubble ? bubble_in(executor, problem.grid, diffusion) : GridCoefficients();
  if (problem.closed) coefficients.walls.fill({0, 1});

  // Set-up is everything from the coefficient array to a graph that is ready to launch, allocation included.
  std::unique_ptr<GridOperator> a;
  std::unique_ptr<LinearSolver> solver;
  const auto discard = [&] {
    solver.reset();
    a.reset();
  };
  const auto set_up = [&]() -> LinearSolver& {
    a = std::make_unique<GridOperator>(executor, problem.grid, coefficients);
    solver = std::make_unique<LinearSolver>(executor, settings.run);
    solver->set_operator(*a, with_multigrid());
    return *solver;
  };
  const auto refresh = [&]() -> LinearSolver& {
    a->plan(coefficients);
    solver->set_operator(*a, with_multigrid());
    return *solver;
  };
  const Workbench::SetupTimes times = vectors.time_setup(discard, set_up, refresh);

  SolveResult result;
  const double milliseconds = vectors.time_to_converge(*solver, result, label);
  const double bytes_per_cell =
      static_cast<double>(executor.held_bytes() - held_before) / static_cast<double>(cells);
  const double face_bytes =
      problem.bubble ? static_cast<double>(cells) * problem.grid.dimensions * sizeof(double) : 0;
  const double traffic =
      CgTraffic{cells, face_bytes, true}.bytes(result.iterations) +
      static_cast<double>(result.iterations) * geometric_cycle_bytes(problem.grid, problem.bubble);
  return {label,
          {milliseconds, settings.limits.floor_milliseconds(traffic, *solver, result.iterations),
           result.iterations, result.relative_residual, times.setup, times.refresh, bytes_per_cell}};
}

}  // namespace

Table multigrid_table(Executor& executor, const Settings& settings) {
  Table table{"multigrid",
              "CG with geometric multigrid, to a true relative residual of 1e-8",
              {"solve_ms", "floor_ms", "iterations", "residual", "setup_ms", "refresh_ms", "bytes_per_cell"}};
  for (const Case& problem :
       {Case{unit_box(2, 256)}, Case{unit_box(2, 1024)}, Case{unit_box(2, 4096)}, Case{unit_box(3, 32)},
        Case{unit_box(3, 64)}, Case{unit_box(3, 128)}, Case{unit_box(3, 256)}, Case{unit_box(3, 128), true},
        Case{unit_box(3, 256), true}, Case{unit_box(3, 1024)}, Case{unit_box(3, 200)}, Case{{3, {61, 67, 73}}},
        Case{{2, {1000, 3000}, {}, {1, 3, 1}}}, Case{unit_box(3, 128), true, true}}) {
    const std::string label =
        label_of(problem.grid) + (problem.bubble ? " bubble" : "") + (problem.closed ? ", Neumann" : "");
    if (settings.includes(label, problem.grid.cells.cells()))
      table.rows.push_back(measure(executor, problem, label, settings));
  }
  return table;
}

}  // namespace graphsolve::bench
