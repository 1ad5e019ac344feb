#include "solver/study/memory_estimate.hpp"

#include <algorithm>

#include "solver/engine/linear_solver.hpp"
#include "solver/preconditioners/multigrid/geometric_multigrid.hpp"

namespace graphsolve {
namespace {

double vector_bytes(double vectors, Count size) { return vectors * sizeof(double) * static_cast<double>(size); }

double method_vectors(const SolverOptions& options, Count size) {
  if (options.method == Method::gmres) return static_cast<double>(2 * std::min(options.restart, size) + 1);
  if (options.method == Method::bicgstab) return 4;
  return options.method == Method::jacobi ? 0 : 2;
}

double csr_bytes(Count rows, Count nonzeros) { return vector_bytes(1.5, nonzeros) + vector_bytes(0.5, rows); }

/// Geometric multigrid aside. AMG's share is typical of meshes; its levels are known only once built.
double preconditioner_bytes(const SolverOptions& options, Count size, Count nonzeros) {
  switch (options.preconditioner) {
    case PreconditionerKind::amg:
      return (options.precision == Precision::mixed ? 2 : 3) * csr_bytes(size, nonzeros);
    case PreconditionerKind::ilu0:
      return csr_bytes(size, nonzeros) + vector_bytes(4, size);
    case PreconditionerKind::chebyshev:
      return vector_bytes(4, size);
    default:
      return vector_bytes(uses_diagonal(options) ? 2 : 0, size);
  }
}

double solver_bytes(const SolverOptions& options, Count size, Count nonzeros) {
  constexpr int shared_vectors = 5;  // b, x, r, q and the best x
  return vector_bytes(shared_vectors + method_vectors(options, size), size) +
         preconditioner_bytes(options, size, nonzeros) +
         vector_bytes(1, IterativeMethod::history_size(options.stopping));
}

double grid_bytes(const GridProblem& problem, const Config& config) {
  const SolverOptions options = choose_for_grid(config.solver).attempts.front();
  const Count cells = problem.grid.cells.cells();
  const bool stored = !problem.has_uniform_coefficients();
  const bool cell_reaction = !problem.reaction.is_uniform();
  auto vectors = static_cast<double>(std::ranges::count(problem.diffusion, false, &Field::is_uniform));
  for (int axis = 0; stored && axis < problem.grid.dimensions; ++axis) {
    vectors += 1 + 1 / static_cast<double>(problem.grid.cells[axis]);
  }
  if (cell_reaction) vectors += problem.matrix_varies_in_time() ? 2 : 1;
  if (config.samples_fields()) vectors += 1;
  if (config.time && config.time->scheme == TimeScheme::crank_nicolson) vectors += 2;
  if (config.time && problem.source.values) vectors += 1;
  const Count nonzeros = (2 * problem.grid.dimensions + 1) * cells;
  double bytes = vector_bytes(vectors, cells) + solver_bytes(options, cells, nonzeros);
  if (needs_entries(options)) bytes += csr_bytes(cells, nonzeros);
  if (uses_multigrid(options)) bytes += estimate_multigrid_bytes(problem, options.precision);
  return bytes;
}

double matrix_bytes(const MatrixProblem& problem, const Config& config) {
  const SparseMatrix& matrix = problem.a->matrix;
  // Its diagonal is looked at only on the device, so this assumes the usual case.
  const MatrixTraits usual{.rows = matrix.rows, .symmetric = !problem.a->asymmetry, .off_diagonal_share = 1};
  const SolverOptions options = choose_for_matrix(config.solver, usual).attempts.front();
  return solver_bytes(options, matrix.rows, matrix.nonzeros()) + csr_bytes(matrix.rows, matrix.nonzeros()) +
         vector_bytes(2, std::ssize(*problem.rhs) - matrix.rows);
}

}  // namespace

std::size_t estimate_memory(const Config& config) {
  return static_cast<std::size_t>(
      std::visit(Overloaded{[&](const GridProblem& problem) { return grid_bytes(problem, config); },
                            [&](const MatrixProblem& problem) { return matrix_bytes(problem, config); }},
                 config.problem));
}

}  // namespace graphsolve
