#include "solver/engine/callers_grid.hpp"

#include <fmt/format.h>

#include "solver/linalg/callers_array.hpp"

namespace graphsolve {
namespace {

Grid grid_of(const GridMatrix& a, Stretching& stretching) {
  Grid grid{static_cast<int>(std::min<std::size_t>(a.cells.size(), 4)), {}};
  for (int axis = 0; axis < std::min(grid.dimensions, 3); ++axis) {
    grid.cells.counts.at(axis) = a.cells[axis];
    if (!a.edges.at(axis).empty()) continue;
    grid.lower.at(axis) = a.lower.at(axis);
    grid.upper.at(axis) = a.upper.at(axis);
  }
  grid.validate();
  for (int axis = 0; axis < 3; ++axis) {
    if (!a.edges.at(axis).empty())
      stretching.set_edges(grid, axis, a.edges.at(axis), fmt::format("edges along {}", axis_names.at(axis)));
  }
  stretching.coordinates = a.coordinates;
  return grid;
}

bool is_same_array(const Coefficient& a, const Coefficient& b) {
  return a.is_array && b.is_array && a.values.data == b.values.data && a.values.floats == b.values.floats &&
         a.values.strides == b.values.strides;
}

}  // namespace

CallersGrid::CallersGrid(Executor& executor, const GridMatrix& a)
    : executor_(executor), grid_(grid_of(a, stretching_)) {
  if (a.face_diffusion.empty()) {
    take_diffusion(a);
  } else {
    take_faces(a);
  }
  for (int axis = 0; axis < grid_.dimensions; ++axis) take_boundary(a, axis);
  stretching_.check_coordinates(grid_, coefficients_.periodic[0], "coordinates");
  coefficients_.reaction = take("reaction", a.reaction, grid_.cells, Sign::any);
  coefficients_.solid = take("solid", a.solid, grid_.cells, Sign::any);
  coefficients_.fixed = take("fixed.where", a.fixed.where, grid_.cells, Sign::any);
  if (coefficients_.may_be_fixed())
    coefficients_.fixed_value = take("fixed.value", a.fixed.value, grid_.cells, Sign::any);
  coefficients_.arrays_last = std::ranges::all_of(copies_, [](const auto& copy) { return copy.size() == 0; });
  if (copies_.empty() || is_rough()) return;
  run_judged(executor,
             [&](Recorder& rec, Verdict* verdict) { record_checks(rec, grid_, coefficients_, verdict); });
}

void CallersGrid::take_diffusion(const GridMatrix& a) {
  const std::vector diffusion =
      a.diffusion_by_axis.empty() ? std::vector(grid_.dimensions, a.diffusion) : a.diffusion_by_axis;
  if (std::ssize(diffusion) != grid_.dimensions)
    throw InputError("diffusion_by_axis needs one coefficient for each axis");
  for (int axis = 0; axis < grid_.dimensions; ++axis) {
    const bool as_before = axis > 0 && is_same_array(diffusion[axis], diffusion[axis - 1]);
    coefficients_.diffusion.at(axis) = as_before
                                           ? coefficients_.diffusion.at(axis - 1)
                                           : take("diffusion", diffusion[axis], grid_.cells, Sign::positive);
  }
}

void CallersGrid::take_faces(const GridMatrix& a) {
  if (a.diffusion.is_array || a.diffusion.constant != 1 || !a.diffusion_by_axis.empty())
    throw InputError("face_diffusion stands in place of diffusion; give only one of them");
  if (std::ssize(a.face_diffusion) != grid_.dimensions)
    throw InputError("face_diffusion needs one coefficient for each axis");
  coefficients_.has_faces = true;
  for (int axis = 0; axis < grid_.dimensions; ++axis) {
    coefficients_.faces.at(axis) =
        take(fmt::format("face_diffusion along {}", axis_names.at(axis)), a.face_diffusion[axis],
             Lattice(grid_.cells, {}).faces(axis), Sign::any);
  }
}

void CallersGrid::take_boundary(const GridMatrix& a, int axis) {
  const bool periodic = coefficients_.periodic.at(axis) = a.boundary.at(Side{axis, false}.number()).is_periodic;
  for (const Side side : {Side{axis, false}, Side{axis, true}}) {
    const Boundary& boundary = a.boundary.at(side.number());
    if (boundary.is_periodic != periodic)
      throw InputError(fmt::format("along {}, both ends must be periodic, or neither", axis_names.at(axis)));
    if (periodic) continue;
    const auto take_array = [&](const char* name, const Coefficient& values) {
      return take(fmt::format("{} on {}", name, side.name()), values, side.layer_in(grid_), Sign::any);
    };
    const auto number = [](const Coefficient& varying, double plain) {
      return varying.constant != 0 ? varying.constant : plain;
    };
    const Wall wall{number(boundary.varying_a, boundary.a), number(boundary.varying_b, boundary.b)};
    const bool varies = boundary.varying_a.is_array || boundary.varying_b.is_array;
    coefficients_.walls.at(side.number()) = varies ? wall : checked_wall(wall, side, "boundary");
    if (boundary.varying_a.is_array)
      coefficients_.wall_a.at(side.number()) = take_array("a", boundary.varying_a);
    if (boundary.varying_b.is_array)
      coefficients_.wall_b.at(side.number()) = take_array("b", boundary.varying_b);
    coefficients_.wall_values.at(side.number()) = take_array("the value", boundary.value);
  }
}

CellValues CallersGrid::take(const std::string& name, const Coefficient& coefficient, const Extent& extent,
                             Sign sign) {
  const CheckedField field(executor_, grid_, {coefficient.constant, {}, name}, sign);
  if (!coefficient.is_array) return {{}, field.uniform_value(0)};
  const CallersArray array(name.c_str(), input_of(coefficient.values), extent, grid_.dimensions);
  return {array.readable(executor_, copies_.emplace_back())};
}

}  // namespace graphsolve
