#include <fmt/format.h>
#include <unistd.h>

#include "apps/solverbench/tables.hpp"
#include "graphs/cpu/cpu_executor.hpp"
#include "solver/linalg/vector_kernels.hpp"
#include "solver/study/io/array_files.hpp"
#include "solver/study/io/matrix_market.hpp"

namespace graphsolve::bench {
namespace {

double triad_bytes_per_second(Executor& cpu, int repeats) {
  constexpr Count size = Count{1} << 25;  // This is far larger than any cache.
  const Workbench vectors(cpu, size, repeats);
  const double milliseconds =
      vectors.time([&] { run_now(cpu, size, Combine{2, vectors.b(), 3, vectors.x()}); });
  return 3e3 * sizeof(double) * size / milliseconds;
}

double cg_bytes_per_second(Executor& cpu, int repeats) {
  constexpr Count iterations = 160;
  const Grid grid = unit_box(3, 128);
  const GridOperator poisson(cpu, grid, {});
  LinearSolver solver(cpu);
  solver.set_operator(poisson, {.method = Method::cg,
                                .preconditioner = PreconditionerKind::none,
                                .rtol = 0,
                                .max_iterations = iterations});
  SolveResult result;
  const double milliseconds = Workbench(cpu, grid.cells.cells(), repeats).time(solver, result);
  return 1e3 * CgTraffic{grid.cells.cells(), 0, false}.bytes(result.iterations) / milliseconds;
}

/// The time runs from a file in the page cache to sorted rows whose symmetry and null space are known.
double reading_bytes_per_second(Executor& cpu, int repeats) {
  struct TemporaryFile {
    Path path = std::filesystem::temp_directory_path() / fmt::format("solverbench-{}.mtx", getpid());

    ~TemporaryFile() {
      std::error_code ignored;
      std::filesystem::remove(path, ignored);
    }
  };
  const TemporaryFile file;
  SparseMatrix matrix = GridOperator(cpu, unit_box(3, 64), {}).assemble();
  for (double& value : matrix.values) value /= 7;  // Real files have all seventeen digits.
  write_file(file.path, [&](std::ostream& out) { write_matrix_market(out, matrix); });
  const double milliseconds = Workbench(cpu, 1, repeats).time([&] {
    const SparseMatrix read = read_system_matrix(file.path);
    const MatrixTraits traits = find_traits(*make_cpu_executor({.threads = 1}), read.view());
    if (!traits.symmetric || traits.constant_null_space) throw Error("the matrix has changed in its file");
  });
  return 1e3 * static_cast<double>(std::filesystem::file_size(file.path)) / milliseconds;
}

}  // namespace

Table host_table(Executor& /*executor*/, const Settings& settings) {
  const std::unique_ptr<Executor> cpu = make_cpu_executor();
  const double triad = triad_bytes_per_second(*cpu, settings.repeats);
  const double cg = cg_bytes_per_second(*cpu, settings.repeats);
  return {"host",
          "On the CPU, whatever the device",
          {"gb_per_s", "share_of_triad"},
          {{"triad", {triad / 1e9, 1}},
           {"stencil CG, 128^3", {cg / 1e9, cg / triad}},
           {"reading Matrix Market", {reading_bytes_per_second(*cpu, settings.repeats) / 1e9, {}}}}};
}

}  // namespace graphsolve::bench
