#include "solver/grid/grid_problem.hpp"

#include <algorithm>

namespace graphsolve {

std::vector<Side> GridProblem::walls() const {
  std::vector<Side> sides;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (periodic.at(axis)) continue;
    for (const bool upper : {false, true}) sides.push_back({axis, upper});
  }
  return sides;
}

bool GridProblem::has_uniform_coefficients() const {
  return reaction.is_uniform() && std::ranges::all_of(diffusion, &Field::is_uniform);
}

bool GridProblem::matrix_varies_in_time() const {
  const auto wall_varies = [&](Side side) {
    const BoundaryCondition& condition = boundary.at(side.number());
    return condition.a.varies_in_time() || condition.b.varies_in_time();
  };
  return reaction.varies_in_time() || std::ranges::any_of(diffusion, &Field::varies_in_time) ||
         std::ranges::any_of(walls(), wall_varies);
}

}  // namespace graphsolve
