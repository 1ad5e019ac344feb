#include "solver/operators/grid/separation.hpp"

#include <fmt/format.h>

namespace graphsolve {
namespace {

std::string obstacle_in(const RoughCoefficients& given, int dimensions) {
  if (given.may_be_solid()) return "this one has solid cells";
  if (given.may_be_fixed()) return "this one has fixed cells";
  for (int axis = 0; axis < dimensions; ++axis) {
    const CellValues& faces = given.faces.at(axis);
    if (given.has_faces && faces.is_zero())
      return fmt::format("face_diffusion closes every face along {}", axis_names.at(axis));
    for (const Side side : {Side{axis, false}, Side{axis, true}}) {
      if (!given.wall_a.at(side.number()).is_constant() || !given.wall_b.at(side.number()).is_constant())
        return fmt::format("a or b varies over the boundary {}", side.name());
    }
  }
  return {};
}

}  // namespace

Factors Separation::on_device() const {
  Factors moved = factors;
  moved.geometry.edges = edges_on_device;
  return moved;
}

bool Separation::has_constant_coefficients() const { return !has_arrays() && obstacle_to_lines(0).empty(); }

bool Separation::is_singular() const {
  for (int axis = 0; axis < grid().dimensions; ++axis) {
    if (!factors.periodic.at(axis) && factors.link(axis, 0) + factors.link(axis, factors.cells(axis)) != 0)
      return false;
  }
  return reaction == 0;
}

std::string Separation::obstacle_to_lines(int line_axis) const {
  if (!obstacle.empty()) return obstacle;
  if (line_axis != 0 && factors.geometry.is_angle(1))
    return "a cylinder's coefficients may vary only with the radius";
  for (int axis = 0; axis < grid().dimensions; ++axis) {
    if (axis == line_axis || factors.periodic.at(axis)) continue;
    // A Robin wall's conductance is not in proportion to that of the faces behind it.
    for (const Side side : {Side{axis, false}, Side{axis, true}}) {
      const Wall& wall = factors.walls.at(side.number());
      if (wall.a == 0 || wall.b == 0 || factors.link(axis, side.upper ? factors.cells(axis) : 0) == 0) continue;
      if (factors.geometry.is_angle(axis))
        return fmt::format("the Robin boundary {} runs along the radius", side.name());
      if (diffusion_is_array.at(axis))
        return fmt::format("diffusion may vary over the Robin boundary {}", side.name());
    }
  }
  return {};
}

bool Separation::is_surely_layered(int line_axis) const {
  for (int axis = 0; has_arrays() && axis < grid().dimensions; ++axis) {
    if (axis != line_axis && (uniform_along >> axis & 1U) == 0) return false;
  }
  return true;
}

Separation separate(const Geometry& on_host, const Geometry& on_device, const RoughCoefficients& given,
                    double shift) {
  Separation found{.factors = {on_host, {1, 1, 1}, given.walls, given.periodic},
                   .edges_on_device = on_device.edges,
                   .reaction = given.reaction.constant + shift,
                   .reaction_is_array = !given.reaction.is_constant(),
                   .uniform_along = given.uniform_along,
                   .obstacle = obstacle_in(given, on_host.grid.dimensions)};
  for (int axis = 0; axis < on_host.grid.dimensions; ++axis) {
    const CellValues& diffusion = (given.has_faces ? given.faces : given.diffusion).at(axis);
    found.diffusion_is_array.at(axis) = !diffusion.is_constant() || given.face_diffusion.at(axis) != nullptr;
    if (!found.diffusion_is_array.at(axis)) found.factors.diffusion.at(axis) = diffusion.constant;
  }
  return found;
}

}  // namespace graphsolve
