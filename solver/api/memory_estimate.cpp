#include "solver/api/memory_estimate.hpp"

#include <algorithm>

#include "solver/api/linear_solver.hpp"
#include "solver/multigrid/geometric_multigrid.hpp"

namespace graphsolve {
namespace {

double vector_bytes(double vectors, Count size) { return vectors * sizeof(double) * static_cast<double>(size); }

double solver_bytes(const SolverOptions& options, Count size) {
  constexpr int shared_vectors = 5;  // b, x, r, q and the best x
  const int vectors =
      shared_vectors + (options.method == Method::jacobi ? 0 : 2) + (uses_diagonal(options) ? 2 : 0);
  return vector_bytes(vectors, size) + vector_bytes(1, IterativeMethod::history_size(options.stopping));
}

double grid_bytes(const GridProblem& problem, const Config& config) {
  const SolverOptions options = resolved(config.solver, true);
  const Count cells = problem.grid.cells.cells();
  const bool stored = !problem.has_uniform_coefficients();
  const bool cell_reaction = !problem.reaction.is_uniform();
  auto vectors = static_cast<double>(std::ranges::count(problem.diffusion, false, &Field::is_uniform));
  for (int axis = 0; stored && axis < problem.grid.dimensions; ++axis) {
    vectors += 1 + 1 / static_cast<double>(problem.grid.cells[axis]);
  }
  if (cell_reaction) vectors += problem.matrix_varies_in_time() ? 2 : 1;
  if (problem.exact) vectors += 1;
  if (config.time && config.time->scheme == TimeScheme::crank_nicolson) vectors += 2;
  if (config.time && problem.source.values) vectors += 1;
  double bytes = vector_bytes(vectors, cells) + solver_bytes(options, cells);
  if (uses_multigrid(options)) bytes += estimate_multigrid_bytes(problem, options.precision);
  return bytes;
}

double matrix_bytes(const SparseMatrix& matrix, const Config& config) {
  return solver_bytes(resolved(config.solver, false), matrix.rows) + vector_bytes(1.5, matrix.nonzeros()) +
         vector_bytes(0.5, matrix.rows);
}

}  // namespace

std::size_t estimate_memory(const Config& config) {
  return static_cast<std::size_t>(std::visit(
      Overloaded{[&](const GridProblem& problem) { return grid_bytes(problem, config); },
                 [&](const MatrixProblem& problem) { return matrix_bytes(problem.a->matrix, config); }},
      config.problem));
}

}  // namespace graphsolve
