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
    shape.diffusion.at(a) = problem.diffusion_along(a).formula.at_time(0);
  return shape;
}

/// Counts the study's own vectors: b, x, and the samples of fields.
double own_vectors(const GridProblem& problem, const Config& config) {
  auto vectors = static_cast<double>(2 + std::ranges::count(problem.diffusion, false, &Field::is_uniform));
  if (!problem.reaction.is_uniform() && problem.matrix_varies_in_time()) vectors += 1;
  vectors += static_cast<double>(std::ranges::count(problem.face_diffusion, false, &Field::is_uniform));
  vectors += (problem.solid ? 1 : 0) + (problem.fixed ? 2 : 0);
  if (config.samples_fields()) vectors += 1;
  if (config.time) vectors += config.time->scheme == TimeScheme::crank_nicolson ? 3 : 1;
  if (config.time && problem.source.values) vectors += 1;
  return vectors;
}

/// What the operator will say of itself, before any field is sampled. It is for the host alone.
Separation separation_of(const GridProblem& problem, double t) {
  static constexpr double any_array = 0;
  const auto described = [&](const Field& field) {
    return field.is_uniform() ? CellValues{{}, field.formula.at_time(t)} : CellValues{{&any_array, {}, false}};
  };
  RoughCoefficients given;
  given.has_faces = !problem.face_diffusion.empty();
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    given.diffusion.at(axis) = described(problem.diffusion_along(axis));
    if (given.has_faces) given.faces.at(axis) = described(problem.face_diffusion.at(axis));
  }
  given.reaction = described(problem.reaction);
  if (problem.solid) given.solid = described(*problem.solid);
  if (problem.fixed) given.fixed = described(problem.fixed->where);
  given.periodic = problem.periodic;
  given.uniform_along = problem.uniform_along();
  for (const Side side : problem.walls()) {
    const BoundaryCondition& wall = problem.boundary.at(side.number());
    given.walls.at(side.number()) = {wall.a.at_time(t), wall.b.at_time(t)};
    if (wall.varying) given.wall_a.at(side.number()).array.data = &any_array;
  }
  return separate(problem.stretching.on_host(problem.grid), {}, given, 0);
}

double grid_bytes(const GridProblem& problem, const Config& config, const Hardware& hardware) {
  const Separation separation = separation_of(problem, config.start_time());
  const Choice choice = config.refinement ? choose_for_mesh(config.solver, problem.grid.cells.cells())
                                          : choose_for_grid(config.solver, separation, hardware);
  const Options& attempt = choice.attempts.front().options;
  const bool is_factored =
      attempt.preconditioner == PreconditionerKind::transform && separation.has_constant_coefficients();
  double tables = 0;
  if (attempt.preconditioner == PreconditionerKind::transform) {
    const std::vector<Itinerary> all = itineraries(separation, hardware, attempt.precision);
    if (!all.empty()) tables = all.front().table_bytes;
  }
  const GridShape shape = shape_for(problem);
  const Count cells = problem.grid.cells.cells();
  const auto with = [&](double operator_bytes, Multigrid multigrid) {
    return vector_bytes(own_vectors(problem, config), cells) + operator_bytes + tables +
           LinearSolver::bytes({cells, (2 * problem.grid.dimensions + 1) * cells, shape}, attempt, multigrid);
  };
  if (config.refinement) return with(CompositeSystem::bytes(shape), Multigrid::composite);
  if (problem.is_rough()) return with(RoughGridOperator::bytes(shape, is_factored), Multigrid::split);
  return with(GridOperator::bytes(shape), Multigrid::geometric);
}

double matrix_bytes(const MatrixProblem& problem, const Config& config) {
  const SparseMatrix& matrix = problem.a->matrix;
  const Options attempt = choose_for_matrix(config.solver, problem.a->traits).attempts.front().options;
  return vector_bytes(2, matrix.rows * problem.rhs.columns) +
         CsrOperator::bytes(matrix.rows, matrix.nonzeros()) +
         (problem.null_space != NullSpace::none ? MatrixRegions::bytes(matrix.rows) : 0) +
         LinearSolver::bytes({matrix.rows, matrix.nonzeros()}, attempt);
}

}  // namespace

double estimate_bytes_per_refined_cell(const GridProblem& problem, const Config& config) {
  // On a large grid, fixed costs do not count.
  GridProblem large = problem;
  std::fill_n(large.grid.cells.counts.begin(), large.grid.dimensions, Count{1} << (24 / large.grid.dimensions));
  return grid_bytes(large, config, {}) / static_cast<double>(large.grid.cells.cells());
}

std::size_t estimate_memory(const Config& config, const Executor& executor) {
  return static_cast<std::size_t>(std::visit(
      Overloaded{
          [&](const GridProblem& problem) { return grid_bytes(problem, config, Hardware::of(executor)); },
          [&](const MatrixProblem& problem) { return matrix_bytes(problem, config); }},
      config.problem));
}

}  // namespace graphsolve
