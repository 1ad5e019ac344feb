#include <numeric>
#include <random>

#include "apps/solverbench/hard_matrices.hpp"
#include "apps/solverbench/tables.hpp"
#include "apps/solverbench/timed_calls.hpp"
#include "solver/study/io/array_files.hpp"

namespace graphsolve::bench {
namespace {

enum class Variant { plain, bubble, permuted };

/// Puts rows and columns into the same random order.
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
                   const Settings& settings, const Options& options = {}) {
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
    solver->set_operator(*a, options);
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

Table empty_table(const char* name) {
  return {name,
          "CSR with default options, to a true relative residual of 1e-8; memory in units of the matrix",
          {"setup_ms", "solve_ms", "floor_ms", "iterations", "residual", "refresh_ms", "held", "peak",
           "complexity"}};
}

}  // namespace

Table algebraic_table(Executor& executor, const Settings& settings) {
  Table table = empty_table("algebraic");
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

Table hard_table(Executor& executor, const Settings& settings) {
  Table table = empty_table("hard");
  const auto add = [&](const std::string& label, Count rows, const std::function<SparseMatrix()>& make,
                       const AmgOptions& amg = {}) {
    if (settings.includes(label, rows))
      table.rows.push_back(measure(executor, make(), label, settings, {.amg = amg}));
  };
  const std::vector<Index> beam{96, 32, 32};
  const auto coordinates = std::make_shared<const std::vector<double>>(elastic_box_coordinates(beam));
  const Count beam_rows = std::ssize(*coordinates);
  const AmgOptions classical{.coarsening = AmgCoarsening::classical};
  const AmgOptions aggregation{.coarsening = AmgCoarsening::aggregation};
  const auto cube = [&] { return poisson_matrix(executor, unit_box(3, 128), Variant::plain); };
  add("duct 128", 1 << 21, [] { return duct(128); });
  add("tetrahedra 100", 1'000'000, [] { return tetrahedra(100); });
  add("rotated 1024", 1 << 20, [] { return rotated(1024, 30); });
  add("vortex 128", 1 << 21, [] { return vortex(128); });
  add("beam 32", beam_rows, [&] { return elastic_box(beam, 0.3); });
  add("beam 32, coordinates", beam_rows, [&] { return elastic_box(beam, 0.3); }, {.coordinates = coordinates});
  add("beam 32, ratio 0.499", beam_rows, [&] { return elastic_box(beam, 0.499); });
  add("Poisson 128^3, classical", 1 << 21, cube, classical);
  add("duct 128, classical", 1 << 21, [] { return duct(128); }, classical);
  add("rotated 1024, classical", 1 << 20, [] { return rotated(1024, 30); }, classical);
  add("vortex 128, aggregation", 1 << 21, [] { return vortex(128); }, aggregation);
  return table;
}

Table columns_table(Executor& executor, const Settings& settings) {
  Table table{"columns",
              "Eight right-hand sides by solve_many, against one by solve; CSR with default options",
              {"one_ms", "eight_ms", "ratio"}};
  for (const Grid& grid : {unit_box(3, 32), unit_box(2, 1024), unit_box(3, 128)}) {
    if (!settings.includes(label_of(grid), grid.cells.cells())) continue;
    const SparseMatrix a = poisson_matrix(executor, grid, Variant::plain);
    Solver solver(CsrArrays{a.rows, a.offsets, a.columns, a.values},
                  {.device = device_of(executor), .mode = settings.run.mode});
    const Buffer<double> b(executor, random_values(8 * a.rows));
    const Buffer<double> x(executor, b.size());
    const Call call{.start_from_zero = true};
    const auto eight = [&] {
      std::ranges::for_each(solver.solve_many(8, b.data(), x.data(), call), successful);
    };
    const std::vector<double> times =
        median_times(settings.repeats, {[&] { successful(solver.solve(b.data(), x.data(), call)); }, eight});
    table.rows.push_back({label_of(grid), {times[0], times[1], times[1] / times[0]}});
  }
  return table;
}

}  // namespace graphsolve::bench
