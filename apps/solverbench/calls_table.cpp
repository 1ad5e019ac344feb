#include <fmt/format.h>

#include "apps/solverbench/tables.hpp"
#include "apps/solverbench/timed_calls.hpp"

namespace graphsolve::bench {

Table calls_table(Executor& executor, const Settings& settings) {
  Table table{"calls", "A blocking solve from zero with b = 1, for comparing other languages", {"solve_us"}};
  const Device device = device_of(executor);
  for (const Grid& grid : {unit_box(2, 256), unit_box(3, 128)}) {
    const GridMatrix a{counts_of(grid)};
    const Count cells = grid.cells.cells();
    for (const char* preconditioner : {"transform", "multigrid"}) {
      const std::string label = fmt::format("{} {}", label_of(grid), preconditioner);
      if (!settings.includes(label, cells)) continue;
      Options options = Options::parse(fmt::format("solver: {{preconditioner: {}}}", preconditioner));
      options.device = device;
      Solver solver(a, options);
      const Array b(device, std::vector<double>(cells, 1));
      Array x(device, cells);
      const auto solve = [&] { successful(solver.solve(b, x, {.start_from_zero = true})); };
      table.rows.push_back({label, {1e3 * median_times(settings.repeats, {solve}).front()}});
    }
  }
  return table;
}

}  // namespace graphsolve::bench
