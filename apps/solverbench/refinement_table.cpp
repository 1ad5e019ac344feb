#include <fmt/format.h>

#include "apps/solverbench/tables.hpp"
#include "apps/solverbench/timed_calls.hpp"
#include "solver/study/config/config_file.hpp"
#include "solver/study/session.hpp"
#include "solver/study/timing.hpp"

namespace graphsolve::bench {
namespace {

struct Case {
  std::string label;
  std::string exact, source;
  /// Both meshes must reach this max error. It is the tolerance too.
  double error;
  Count uniform_cells_per_axis;
};

Case peak(std::string label, double error, Count uniform_cells_per_axis) {
  const std::string s = "1e5*((x - 0.51)^2 + (y - 0.117)^2)";
  return {std::move(label), fmt::format("exp(-{})", s), fmt::format("4e5*(1 - {0})*exp(-{0})", s), error,
          uniform_cells_per_axis};
}

Case wave_front() {
  const std::string r = "hypot(x + 0.05, y + 0.05)";
  const std::string s = fmt::format("(1000*({} - 0.7))", r);
  return {"wave front 3.3e-3", fmt::format("atan{}", s),
          fmt::format("2e6*{1}/(1 + {1}^2)^2 - 1000/({0}*(1 + {1}^2))", r, s), 3.3e-3, 4096};
}

struct Measured {
  double cells = 0;
  double error = 0;
  /// These are medians. The total runs from the formulas to the solution, with allocation and instantiation.
  double total_ms = 0, solve_ms = 0, regrid_share = 0;
};

Measured measure(const Case& problem, Count cells_per_axis, const std::string& refinement,
                 const Options& execution, int repeats) {
  Config config =
      ConfigFile::from_text(fmt::format("problem: {{grid: {{cells: [{0}, {0}]}}, source: '{1}', boundary: "
                                        "{{all: {{dirichlet: '{2}'}}}}, exact: '{2}'}}\n{3}",
                                        cells_per_axis, problem.source, problem.exact, refinement))
          .point(0);
  config.solver = execution;
  Config timed_config = config;
  std::get<GridProblem>(timed_config.problem).exact.reset();

  Measured result;
  std::vector<double> totals;
  std::vector<double> solves;
  std::vector<double> shares;
  for (int pass = 0; pass <= repeats; ++pass) {
    const bool is_warm_up = pass == 0;
    const Config& used = is_warm_up ? config : timed_config;
    Session session(config);
    Timings times;
    const double total = timed(session.executor(), [&] {
      session.load(used, times);
      session.solve(used, times, [&](const SolveResult& solve, auto /*t*/) {
        if (!is_success(solve.status))
          throw Error(fmt::format("{} ended with status {}", problem.label, name_of(solve.status)));
      });
    });
    if (is_warm_up) {
      Report sizes;
      session.describe(sizes);
      result.cells = static_cast<double>(sizes.unknowns);
      result.error = session.problem().measure_error(0).value_or(SolutionError{}).max;
      continue;
    }
    totals.push_back(total);
    solves.push_back(times.solve);
    shares.push_back(times.regrid / total);
  }
  if (result.error > problem.error)
    throw Error(fmt::format("{} reached a max error of only {}", problem.label, result.error));
  return {result.cells, result.error, median(totals), median(solves), median(shares)};
}

}  // namespace

Table refinement_table(Executor& executor, const Settings& settings) {
  Table table{"refinement",
              "Whole adaptive runs from a 64^2 root, against the uniform grid that reaches the same max error",
              {"cells", "error", "total_ms", "solve_ms", "regrid_share", "uniform_error", "uniform_total_ms",
               "uniform_solve_ms", "fewer_cells", "faster"}};
  Options execution = with_multigrid();
  execution.device = device_of(executor);
  execution.mode = settings.run.mode;
  execution.check_every = settings.run.check_every;
  for (const Case& problem :
       {peak("peak 1.5e-3", 1.5e-3, 4096), wave_front(), peak("peak 1e-4", 1e-4, 16384)}) {
    // An adaptive mesh for these has about this many cells.
    if (!settings.includes(problem.label, Count{1} << 19)) continue;
    const Measured adaptive =
        measure(problem, 64, fmt::format("refinement: {{tolerance: {}, max_level: 10}}", problem.error),
                execution, settings.repeats);
    const Count n = problem.uniform_cells_per_axis;
    Table::Row row{
        problem.label,
        {adaptive.cells, adaptive.error, adaptive.total_ms, adaptive.solve_ms, adaptive.regrid_share}};
    constexpr Count bytes_per_cell = 100;
    if (n * n <= settings.max_cells && std::cmp_less(n * n * bytes_per_cell, executor.free_bytes())) {
      const Measured uniform = measure(problem, n, "", execution, settings.repeats);
      row.figures.insert(row.figures.end(),
                         {uniform.error, uniform.total_ms, uniform.solve_ms, uniform.cells / adaptive.cells,
                          uniform.solve_ms / adaptive.total_ms});
    }
    row.figures.resize(table.columns.size());
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace graphsolve::bench
