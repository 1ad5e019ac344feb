#include "solver/fields/grid_problem.hpp"

#include <algorithm>

#include "graphsolve/errors.hpp"

namespace graphsolve {

CellBox faces_of(CellBox box, int axis) {
  if (!box.is_empty()) ++box.upper.at(axis);
  return box;
}

CellBox wall_part(CellBox box, const Grid& grid, Side side) {
  if (box.is_empty() ||
      (side.upper ? box.upper.at(side.axis) != grid.cells[side.axis] : box.lower.at(side.axis) != 0))
    return {};
  box.lower.at(side.axis) = 0;
  box.upper.at(side.axis) = 1;
  return box;
}

std::optional<Partition> GridProblem::partition(const Executor& executor) const {
  if (!own_box) return std::nullopt;
  return Partition::agree(*communicator_of(executor), grid.cells,
                          {own_box->lower[0], own_box->lower[1], own_box->lower[2]}, own_box->extent());
}

void GridProblem::validate() const {
  grid.validate(own_box.has_value());
  if (diffusion.size() != 1 && std::ssize(diffusion) != grid.dimensions) {
    throw InputError("diffusion is one field, or one for each axis");
  }
}

std::vector<Side> GridProblem::walls() const {
  std::vector<Side> sides;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (periodic.at(axis)) continue;
    for (const bool upper : {false, true}) sides.push_back({axis, upper});
  }
  return sides;
}

Wall GridProblem::wall_at(Side side, double t) const {
  const BoundaryCondition& condition = boundary.at(side.number());
  return checked_wall({condition.a.at_time(t), condition.b.at_time(t)}, side, condition.value.origin);
}

bool GridProblem::is_rough() const {
  const auto varies = [&](Side side) { return boundary.at(side.number()).varying.has_value(); };
  return !stretching.is_none() || !face_diffusion.empty() || solid || fixed ||
         std::ranges::any_of(walls(), varies);
}

bool GridProblem::has_uniform_coefficients() const {
  return reaction.is_uniform() && std::ranges::all_of(diffusion, &Field::is_uniform);
}

unsigned GridProblem::uniform_along() const {
  unsigned axes = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const auto varies = [&](const Field& field) { return field.values || field.formula.varies_along(axis); };
    if (!varies(reaction) && std::ranges::none_of(diffusion, varies) &&
        std::ranges::none_of(face_diffusion, varies))
      axes |= 1U << axis;
  }
  return axes;
}

bool GridProblem::has_moving_cells() const {
  return (solid && solid->varies_in_time()) || (fixed && fixed->where.varies_in_time());
}

bool GridProblem::matrix_varies_in_time() const {
  const auto wall_varies = [&](Side side) {
    const BoundaryCondition& condition = boundary.at(side.number());
    if (condition.varying) return std::ranges::any_of(*condition.varying, &Field::varies_in_time);
    return condition.a.varies_in_time() || condition.b.varies_in_time();
  };
  return reaction.varies_in_time() || std::ranges::any_of(diffusion, &Field::varies_in_time) ||
         std::ranges::any_of(face_diffusion, &Field::varies_in_time) || has_moving_cells() ||
         std::ranges::any_of(walls(), wall_varies);
}

bool GridProblem::varies_in_time() const {
  const auto value_varies = [&](Side side) { return boundary.at(side.number()).value.varies_in_time(); };
  return matrix_varies_in_time() || source.varies_in_time() || (fixed && fixed->value.varies_in_time()) ||
         std::ranges::any_of(walls(), value_varies);
}

}  // namespace graphsolve
