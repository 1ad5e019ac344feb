#include <fmt/format.h>

#include "apps/solverbench/library_cg.hpp"
#include "apps/solverbench/tables.hpp"

namespace graphsolve::bench {
namespace {

constexpr int iterations = 160;

struct CgRun {
  double microseconds_per_iteration;
  double floor;
  double relative_residual;
};

CgRun time_cg(Executor& executor, const LinearOperator& a, const Workbench& vectors, const Settings& settings,
              double matrix_bytes, int count = iterations) {
  LinearSolver solver(executor, settings.run);
  solver.set_operator(
      a,
      {.method = Method::cg, .preconditioner = PreconditionerKind::none, .rtol = 0, .max_iterations = count});
  SolveResult result;
  const double milliseconds = vectors.time(solver, result);
  if (result.iterations != count) throw Error(fmt::format("CG stopped after {} iterations", result.iterations));
  const double floor =
      settings.limits.floor_milliseconds(CgTraffic{a.size(), matrix_bytes, false}.bytes(count), solver, count);
  return {1e3 * milliseconds / count, 1e3 * floor / count, result.relative_residual};
}

/// A fast time means nothing unless the same work was done.
void require_agreement(double residual, double reference) {
  if (!(std::fabs(residual - reference) <= 0.05 * reference)) {
    throw Error(fmt::format("two CG variants disagree: residuals of {} and {}", residual, reference));
  }
}

/// A band Laplacian with 2·half_band + 1 entries a row. Row 0 is also coupled to `hub` rows far away.
SparseMatrix band_matrix(Index rows, Index half_band, Index hub) {
  std::vector<MatrixEntry> entries;
  const auto couple = [&](Index i, Index j, double weight) {
    entries.insert(entries.end(), {{i, i, weight}, {j, j, weight}, {i, j, -weight}, {j, i, -weight}});
  };
  for (Index row = 0; row < rows; ++row) {
    entries.push_back({row, row, row == 0 ? 1.0 : 0.0});
    for (Index offset = 1; offset <= half_band && row + offset < rows; ++offset) couple(row, row + offset, 1);
  }
  for (Index n = 1; n <= hub; ++n) couple(0, n * (rows / (hub + 1)), 1e-3);
  return matrix_from_entries(rows, rows, entries);
}

}  // namespace

Table cg_table(Executor& executor, const Settings& settings) {
  Table table{
      "cg",
      fmt::format("Unpreconditioned CG on Poisson, microseconds per iteration over {} iterations", iterations),
      {"stencil", "stencil_floor", "csr", "csr_floor", "library_loop", "library_graph"}};
  for (const Grid& grid :
       {unit_box(2, 64), unit_box(2, 256), unit_box(2, 1024), unit_box(3, 128), unit_box(3, 256)}) {
    if (!settings.includes(label_of(grid), grid.cells.cells())) continue;
    const Workbench vectors(executor, grid.cells.cells(), settings.repeats);
    const GridOperator poisson(executor, grid, {});
    const CgRun stencil = time_cg(executor, poisson, vectors, settings, 0);
    const std::size_t held_before = executor.held_bytes();
    const CsrOperator matrix(executor, poisson.assemble());
    const auto csr_bytes = static_cast<double>(executor.held_bytes() - held_before);
    const CgRun csr = time_cg(executor, matrix, vectors, settings, csr_bytes);
    require_agreement(csr.relative_residual, stencil.relative_residual);
    Table::Row row{
        label_of(grid),
        {stencil.microseconds_per_iteration, stencil.floor, csr.microseconds_per_iteration, csr.floor, {}, {}}};
#if GRAPHSOLVE_CUDA
    for (const bool in_graph : {false, true}) {
      if (!executor.is_gpu() || !settings.baselines) break;
      const BaselineRun baseline = time_library_cg(executor, matrix, vectors, iterations, in_graph);
      require_agreement(baseline.relative_residual, stencil.relative_residual);
      row.figures[in_graph ? 5 : 4] = 1e3 * baseline.milliseconds / iterations;
    }
#endif
    table.rows.push_back(row);
  }
  return table;
}

Table spmv_table(Executor& executor, const Settings& settings) {
  constexpr int count = 48;
  struct Shape {
    Index rows, half_band, hub;
  };
  Table table{
      "spmv", "CG on band matrices by CSR kernel, microseconds per iteration", {"fused", "cusparse", "auto"}};
  for (const Shape shape : {Shape{4000, 15, 0}, Shape{4000, 31, 0}, Shape{4000, 63, 0}, Shape{400'000, 3, 0},
                            Shape{400'000, 7, 0}, Shape{400'000, 13, 0}, Shape{400'000, 24, 0},
                            Shape{100'000, 40, 0}, Shape{400'000, 3, 100}, Shape{400'000, 3, 1000}}) {
    const std::string label = fmt::format("{} x {}{}", shape.rows, 2 * shape.half_band + 1,
                                          shape.hub > 0 ? fmt::format(", +{}", shape.hub) : "");
    if (!settings.includes(label, shape.rows)) continue;
    const SparseMatrix matrix = band_matrix(shape.rows, shape.half_band, shape.hub);
    const Workbench vectors(executor, shape.rows, settings.repeats);
    Table::Row row{label, {}};
    for (const Spmv spmv : {Spmv::fused, Spmv::cusparse, Spmv::automatic}) {
      const CsrOperator a(executor, matrix, NullSpace::none, spmv);
      row.figures.emplace_back();
      if (spmv == Spmv::cusparse && a.spmv() != spmv) continue;
      row.figures.back() = time_cg(executor, a, vectors, settings, 0, count).microseconds_per_iteration;
    }
    table.rows.push_back(row);
  }
  return table;
}

}  // namespace graphsolve::bench
