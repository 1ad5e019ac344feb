#include "solver/study/memory_estimate.hpp"

#include <algorithm>

#include "solver/amr/composite_system.hpp"
#include "solver/engine/linear_solver.hpp"
#include "solver/operators/grid/rough_operator.hpp"

namespace graphsolve {
namespace {

GridShape shape_for(const GridProblem& problem) {
  GridShape shape{problem.grid};
  shape.has_stored_coefficients = !problem.has_uniform_coefficients() || problem.is_rough();
  shape.has_cell_reaction = !problem.reaction.is_uniform() || problem.fixed.has_value();
  // Diffusion that varies is taken to be equally strong along all axes.
  if (!std::ranges::all_of(problem.diffusion, &Field::is_uniform)) return shape;
  for (int a = 0; a < problem.grid.dimensions; ++a)
    shape.diffusion.at(a) = problem.diffusion.at(problem.diffusion.size() == 1 ? 0 : a).formula.at_time(0);
  return shape;
}

/// b, x, and the samples of fields.
double own_vectors(const GridProblem& problem, const Config& config) {
  auto vectors = static_cast<double>(2 + std::ranges::count(problem.diffusion, false, &Field::is_uniform));
  if (!problem.reaction.is_uniform() && problem.matrix_varies_in_time()) vectors += 1;
  vectors += static_cast<double>(std::ranges::count(problem.face_diffusion, false, &Field::is_uniform));
  vectors += (problem.solid ? 1 : 0) + (problem.fixed ? 2 : 0);
  if (config.samples_fields()) vectors += 1;
  if (config.time && config.time->scheme == TimeScheme::crank_nicolson) vectors += 2;
  if (config.time && problem.source.values) vectors += 1;
  return vectors;
}

double grid_bytes(const GridProblem& problem, const Config& config) {
  const Options attempt = choose_for_grid(config.solver).attempts.front().options;
  const GridShape shape = shape_for(problem);
  const Count cells = problem.grid.cells.cells();
  const auto with = [&](double operator_bytes, Multigrid multigrid) {
    return vector_bytes(own_vectors(problem, config), cells) + operator_bytes +
           LinearSolver::bytes({cells, (2 * problem.grid.dimensions + 1) * cells, shape}, attempt, multigrid);
  };
  if (config.refinement) return with(CompositeSystem::bytes(shape), Multigrid::composite);
  if (problem.is_rough()) return with(RoughGridOperator::bytes(shape), Multigrid::split);
  return with(GridOperator::bytes(shape), Multigrid::geometric);
}

double matrix_bytes(const MatrixProblem& problem, const Config& config) {
  const SparseMatrix& matrix = problem.a->matrix;
  const Options attempt = choose_for_matrix(config.solver, problem.a->traits).attempts.front().options;
  return vector_bytes(2, std::ssize(*problem.rhs)) + CsrOperator::bytes(matrix.rows, matrix.nonzeros()) +
         LinearSolver::bytes({matrix.rows, matrix.nonzeros()}, attempt);
}

}  // namespace

std::size_t estimate_memory(const Config& config) {
  return static_cast<std::size_t>(
      std::visit(Overloaded{[&](const GridProblem& problem) { return grid_bytes(problem, config); },
                            [&](const MatrixProblem& problem) { return matrix_bytes(problem, config); }},
                 config.problem));
}

}  // namespace graphsolve
