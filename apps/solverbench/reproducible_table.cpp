#include "apps/solverbench/tables.hpp"

namespace graphsolve::bench {
namespace {

/// Compares the times of one iteration, because other rounding can change their number.
template <class Operator>
double cost_ratio(Executor& executor, const Operator& a, Options options, const Settings& settings) {
  const Workbench vectors(executor, a.size(), settings.repeats);
  options.max_iterations = 160;
  LinearSolver solver(executor, settings.run);
  const auto time = [&](bool reproducible) {
    options.reproducible = reproducible;
    solver.set_operator(a, options);
    SolveResult result;
    const double milliseconds = vectors.time(solver, result);
    return milliseconds / static_cast<double>(result.iterations);
  };
  const double usual = time(false);
  return time(true) / usual;
}

}  // namespace

Table reproducible_table(Executor& executor, const Settings& settings) {
  Table table{"reproducible",
              "Time per iteration with reproducible sums, over that without",
              {"jacobi", "cg", "gmres", "cg_multigrid", "bicgstab_multigrid", "gmres_multigrid", "csr_cg_amg"}};
  for (const Grid& grid : {unit_box(2, 64), unit_box(2, 256), unit_box(2, 1024), unit_box(3, 64),
                           unit_box(3, 128), unit_box(3, 256)}) {
    if (!settings.includes(label_of(grid), grid.cells.cells())) continue;
    const GridOperator a(executor, grid, {});
    const auto ratio = [&](const Options& options) { return cost_ratio(executor, a, options, settings); };
    const auto with_cycle = [&](Method method) { return ratio({method, PreconditionerKind::multigrid}); };
    table.rows.push_back({label_of(grid),
                          {ratio({Method::jacobi}), ratio({Method::cg, PreconditionerKind::none}),
                           ratio({Method::gmres, PreconditionerKind::none}), with_cycle(Method::cg),
                           with_cycle(Method::bicgstab), with_cycle(Method::gmres),
                           cost_ratio(executor, CsrOperator(executor, a.assemble()),
                                      {Method::cg, PreconditionerKind::amg}, settings)}});
  }
  return table;
}

}  // namespace graphsolve::bench
