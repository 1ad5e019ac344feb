#include <numeric>
#include <random>

#include "apps/solverbench/tables.hpp"
#include "solver/study/io/array_files.hpp"

namespace graphsolve::bench {
namespace {

enum class Variant { plain, bubble, permuted };

/// Rows and columns in the same random order.
SparseMatrix permuted(const SparseMatrix& a) {
  std::vector<Index> old_row(a.rows);
  std::vector<Index> new_row(a.rows);
  std::iota(old_row.begin(), old_row.end(), 0);
  std::shuffle(old_row.begin(), old_row.end(), std::mt19937(a.rows));
  for (Index row = 0; row < a.rows; ++row) new_row[old_row[row]] = row;
  SparseMatrix result{a.rows, a.rows, {0}, {}, {}};
  for (const Index row : old_row) {
    for (Count n = a.offsets[row]; n < a.offsets[row + 1]; ++n) {
      result.columns.push_back(new_row[a.columns[n]]);
      result.values.push_back(a.values[n]);
    }
    result.offsets.push_back(static_cast<Index>(result.nonzeros()));
  }
  return result;
}

SparseMatrix poisson_matrix(Executor& executor, const Grid& grid, Variant variant) {
  Buffer<double> diffusion;
  const GridCoefficients coefficients =
      variant == Variant::bubble ? bubble_in(executor, grid, diffusion) : GridCoefficients();
  const SparseMatrix a = GridOperator(executor, grid, coefficients).assemble();
  return variant == Variant::permuted ? permuted(a) : a;
}

Table::Row measure(Executor& executor, const SparseMatrix& matrix, const std::string& label,
                   const Settings& settings) {
  const Workbench vectors(executor, matrix.rows, settings.repeats);
  const std::size_t held_before = executor.held_bytes();
  const CsrOperator callers(executor, matrix);
  const auto csr_bytes = static_cast<double>(executor.held_bytes() - held_before);
  const CsrView<double> rows = callers.view();
  executor.restart_peak();

  // Set-up is everything from the caller's device arrays to a graph that is ready to launch.
  std::unique_ptr<CsrOperator> a;
  std::unique_ptr<LinearSolver> solver;
  const auto discard = [&] {
    solver.reset();
    a.reset();
  };
  const auto set_up = [&]() -> LinearSolver& {
    a = std::make_unique<CsrOperator>(executor,
                                      CsrArrays{matrix.rows, rows.offsets, rows.columns, rows.values});
    solver = std::make_unique<LinearSolver>(executor, settings.run);
    solver->set_operator(*a, {});
    return *solver;
  };
  const auto refresh = [&]() -> LinearSolver& {
    a->set_values({rows.values});
    a->follow_regions();
    solver->follow_values(Reuse::refresh);
    return *solver;
  };
  const Workbench::SetupTimes times = vectors.time_setup(discard, set_up, refresh);

  SolveResult result;
  const double milliseconds = vectors.time_to_converge(*solver, result, label);
  double nonzeros = 0;
  for (const LevelSize& level : solver->algebraic_levels()) nonzeros += static_cast<double>(level.nonzeros);
  const auto in_matrices = [&](std::size_t bytes) {
    return static_cast<double>(bytes - held_before) / csr_bytes;
  };
  const double traffic =
      CgTraffic{matrix.rows, csr_bytes, true}.bytes(result.iterations) +
      static_cast<double>(result.iterations) * algebraic_cycle_bytes(solver->algebraic_levels());
  return {label,
          {times.setup, milliseconds, settings.limits.floor_milliseconds(traffic, *solver, result.iterations),
           result.iterations, result.relative_residual, times.refresh, in_matrices(executor.held_bytes()),
           in_matrices(executor.peak_bytes()), nonzeros / static_cast<double>(matrix.nonzeros())}};
}

}  // namespace

Table algebraic_table(Executor& executor, const Settings& settings) {
  Table table{"algebraic",
              "CSR with default options, to a true relative residual of 1e-8; memory in units of the matrix",
              {"setup_ms", "solve_ms", "floor_ms", "iterations", "residual", "refresh_ms", "held", "peak",
               "complexity"}};
  using enum Variant;
  for (const auto& [grid, variant] : std::to_array<std::pair<Grid, Variant>>({{unit_box(2, 256), plain},
                                                                              {unit_box(2, 1024), plain},
                                                                              {unit_box(3, 32), plain},
                                                                              {unit_box(3, 64), plain},
                                                                              {unit_box(3, 128), plain},
                                                                              {unit_box(3, 256), plain},
                                                                              {unit_box(3, 128), bubble},
                                                                              {unit_box(3, 32), permuted},
                                                                              {unit_box(3, 64), permuted},
                                                                              {unit_box(3, 128), permuted},
                                                                              {unit_box(3, 256), permuted}})) {
    const std::string label =
        label_of(grid) + std::array{"", " bubble", " permuted"}.at(static_cast<std::size_t>(variant));
    if (settings.includes(label, grid.cells.cells()))
      table.rows.push_back(measure(executor, poisson_matrix(executor, grid, variant), label, settings));
  }
  for (const Path path : settings.matrix_files) {
    if (settings.includes(path.filename(), 0))
      table.rows.push_back(measure(executor, read_system_matrix(path), path.filename(), settings));
  }
  return table;
}

}  // namespace graphsolve::bench
