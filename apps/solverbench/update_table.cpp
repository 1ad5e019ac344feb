#include "apps/solverbench/tables.hpp"
#include "apps/solverbench/timed_calls.hpp"

namespace graphsolve::bench {
namespace {

Figures measure_update(Solver& solver, int repeats, const std::function<void()>& waiting_update) {
  const Device device = solver.options().device;
  const Array b(device, random_values(solver.rows()));
  Array x(device, solver.rows());
  const auto solve = [&](StreamHandle stream) {
    solver.enqueue(b, x, {.stream = stream, .start_from_zero = true});
  };
  Replay alone(device);
  Replay both(device);
  alone.record(solve);
  both.record([&](StreamHandle stream) {
    solver.enqueue_update(stream);
    solve(stream);
  });
  // A small difference between two solves needs more samples than a solve does.
  const std::vector<double> captured =
      median_times(solver.is_on_gpu() ? 10 * repeats : repeats,
                   {[&] { launch_and_wait(alone); }, [&] { launch_and_wait(both); }});
  const SolveResult result = successful(solver.result());

  // This comes last, because it makes the graphs stale.
  const auto wait_for_update = [&] {
    waiting_update();
    solver.prepare(b, x);
  };
  return {captured[0], captured[1], captured[1] - captured[0], median_times(repeats, {wait_for_update})[0],
          result.iterations};
}

Figures measure_bubble(Executor& executor, const Grid& grid, bool as_csr, int repeats) {
  const Device device = device_of(executor);
  Buffer<double> bubble;
  const GridCoefficients coefficients = bubble_in(executor, grid, bubble);
  if (as_csr) {
    const SparseMatrix a = GridOperator(executor, grid, coefficients).assemble();
    const Array values(device, a.values);
    Solver solver(CsrArrays{a.rows, a.offsets, a.columns, values},
                  {.method = Method::cg, .preconditioner = PreconditionerKind::amg, .device = device});
    return measure_update(solver, repeats, [&] { solver.update_values(values); });
  }
  const Array diffusion(device, bubble.download());
  const GridMatrix a{.cells = counts_of(grid), .diffusion = diffusion};
  Solver solver(a, {.device = device});
  return measure_update(solver, repeats, [&] { solver.update(a); });
}

}  // namespace

Table update_table(Executor& executor, const Settings& settings) {
  Table table{"update",
              "What enqueue_update adds to a captured solve of the bubble, beside the update that waits",
              {"solve_ms", "both_ms", "added_ms", "waiting_ms", "iterations"}};
  for (const bool as_csr : {false, true}) {
    for (const Grid& grid : {unit_box(3, 32), unit_box(3, 64), unit_box(3, 128), unit_box(3, 256)}) {
      const std::string label = label_of(grid) + (as_csr ? " bubble, CSR" : " bubble");
      if (settings.includes(label, grid.cells.cells()))
        table.rows.push_back({label, measure_bubble(executor, grid, as_csr, settings.repeats)});
    }
  }
  return table;
}

}  // namespace graphsolve::bench
