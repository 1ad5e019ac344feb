#include <fmt/format.h>

#include <numbers>

#include "apps/solverbench/library_fft.hpp"
#include "apps/solverbench/tables.hpp"
#include "solver/operators/grid/rough_operator.hpp"
#include "solver/study/timing.hpp"

namespace graphsolve::bench {
namespace {

using std::numbers::pi;

struct Case {
  std::string label;
  Grid grid;
  Stretching stretching{};
  RoughCoefficients coefficients{};

  /// The cells crowd towards both walls of an axis. With `from` = 0 they crowd towards the upper one alone.
  void cluster(int axis, double strength, double from = -1) {
    const Count cells = grid.cells[axis];
    std::vector<double> edges;
    for (Count n = 0; n <= cells; ++n) {
      const double s = from + (1 - from) * static_cast<double>(n) / static_cast<double>(cells);
      edges.push_back(std::tanh(strength * s) / std::tanh(strength));
    }
    stretching.set_edges(grid, axis, edges, label);
  }

  std::unique_ptr<StencilOperator> make(Executor& executor) const {
    if (stretching.is_none()) return std::make_unique<GridOperator>(executor, grid, coefficients);
    return std::make_unique<RoughGridOperator>(executor, grid, stretching, coefficients);
  }
};

Case box(const Grid& grid) { return {label_of(grid), grid}; }

Case channel(Count side) {
  Case problem{fmt::format("channel {}", side), {3, {side, side, side}, {}, {2 * pi, 1, pi}}};
  problem.cluster(1, 2.4);
  problem.coefficients.periodic = {true, false, true};
  problem.coefficients.walls.fill({0, 1});
  return problem;
}

Case duct(Count side) {
  Case problem{fmt::format("duct {}", side), {3, {side, side, side}, {}, {10, 1, 1}}};
  for (const int axis : {1, 2}) problem.cluster(axis, 3);
  problem.coefficients.walls.fill({0, 1});
  problem.coefficients.walls[1] = {1, 0};
  return problem;
}

Case corner(Count side) {
  Case problem{fmt::format("corner {}", side), unit_box(3, side)};
  for (const int axis : {0, 1, 2}) problem.cluster(axis, 2 + 0.1 * axis, 0);
  return problem;
}

Figures measure(Executor& executor, const Case& problem, const Settings& settings) {
  const Count cells = problem.grid.cells.cells();
  const std::size_t held_before = executor.held_bytes();
  const Workbench vectors(executor, cells, settings.repeats);
  std::unique_ptr<StencilOperator> a;
  std::unique_ptr<LinearSolver> solver;
  const auto discard = [&] {
    solver.reset();
    a.reset();
  };
  const auto hand_over = [&]() -> LinearSolver& {
    store_coefficients_for({}, *a);
    solver->set_operator(*a, {});
    return *solver;
  };
  const auto set_up = [&]() -> LinearSolver& {
    a = problem.make(executor);
    solver = std::make_unique<LinearSolver>(executor, settings.run);
    return hand_over();
  };
  const auto refresh = [&]() -> LinearSolver& {
    a->set_shift(0);
    return hand_over();
  };
  const Workbench::SetupTimes times = vectors.time_setup(discard, set_up, refresh);
  SolveResult result;
  const double milliseconds = vectors.time_to_converge(*solver, result, problem.label);
  const auto bytes = static_cast<double>(executor.held_bytes() - held_before);

  std::optional<double> bare_fft;
  std::optional<double> multigrid;
  std::optional<double> multigrid_setup;
#if GRAPHSOLVE_CUDA
  if (settings.baselines && executor.is_gpu())
    bare_fft = time_library_fft(executor, problem.grid, vectors, settings.run);
#endif
  if (settings.baselines) {
    SolveResult iterated;
    multigrid_setup = timed(executor, [&] {
      a->store_coefficients();
      solver->set_operator(*a, with_multigrid());
      solver->prepare(vectors.b(), vectors.x());
    });
    multigrid = vectors.time_to_converge(*solver, iterated, problem.label);
  }
  // Each pass reads and writes one vector, and the check reads two.
  const double floor =
      vector_bytes(2 * (2 * problem.grid.dimensions - 1) + 2, cells) / settings.limits.bytes_per_second;
  return {milliseconds,      1e3 * floor,
          bare_fft,          multigrid,
          result.iterations, result.relative_residual,
          times.setup,       multigrid_setup,
          times.refresh,     bytes / static_cast<double>(cells)};
}

Figures measure_with(const TransformOverrides& overrides, Executor& executor, const Case& problem,
                     const Settings& settings) {
  const Workbench vectors(executor, problem.grid.cells.cells(), settings.repeats);
  const std::unique_ptr<StencilOperator> a = problem.make(executor);
  LinearSolver solver(executor, settings.run);
  transform_overrides = overrides;
  solver.set_operator(*a, {.preconditioner = PreconditionerKind::transform});
  transform_overrides = {};
  SolveResult result;
  const double milliseconds = vectors.time(solver, result);
  return {is_success(result.status) ? std::optional(milliseconds) : std::nullopt, result.iterations,
          solver.residual_history().at(1)};
}

}  // namespace

Table separable_table(Executor& executor, const Settings& settings) {
  Table table{"separable",
              "Separable grids with default options, to a true relative residual of 1e-8",
              {"solve_ms", "floor_ms", "cufft_ms", "multigrid_ms", "passes", "residual", "setup_ms",
               "multigrid_setup_ms", "refresh_ms", "bytes_per_cell"}};
  for (const Case& problem :
       {box(unit_box(2, 256)), box(unit_box(2, 1024)), box({2, {1021, 1031}}), box(unit_box(2, 4096)),
        box(unit_box(3, 64)), box({3, {61, 67, 73}}), box(unit_box(3, 128)), box(unit_box(3, 200)),
        box(unit_box(3, 256)), box(unit_box(3, 512)), channel(128), channel(256), duct(128), duct(256),
        corner(128), corner(256)}) {
    if (settings.includes(problem.label, problem.grid.cells.cells()))
      table.rows.push_back({problem.label, measure(executor, problem, settings)});
  }
  return table;
}

Table routes_table(Executor& executor, const Settings& settings) {
  using enum Arithmetic;
  const std::vector<std::pair<const char*, TransformOverrides>> ways{
      {"own FFT", {AxisRoute::fourier}},
      {"own FFT, FP32", {AxisRoute::fourier, fp32}},
      {"cuFFT", {AxisRoute::library_fourier}},
      {"own products", {AxisRoute::tensor_tiles}},
      {"folded products", {AxisRoute::folded}},
      {"products", {AxisRoute::dense}},
      {"products, FP32", {AxisRoute::dense, fp32}},
      {"products, TF32", {AxisRoute::dense, tf32}},
      {"products, emulated FP64", {AxisRoute::dense, emulated_fp64}}};
  Table table{
      "routes",
      "The transform by each route and arithmetic, to 1e-8; a route that does not apply gives way to the best",
      {"solve_ms", "passes", "residual_after_one"}};
  for (const Case& problem :
       {box(unit_box(2, 1024)), box({3, {61, 67, 73}}), box(unit_box(3, 128)), box(unit_box(3, 256))}) {
    for (const auto& [name, overrides] : ways) {
      const std::string label = fmt::format("{}, {}", problem.label, name);
      if (overrides.arithmetic == emulated_fp64 && settings.run.mode != Mode::stream) continue;
      if (settings.includes(label, problem.grid.cells.cells()))
        table.rows.push_back({label, measure_with(overrides, executor, problem, settings)});
    }
  }
  return table;
}

}  // namespace graphsolve::bench
