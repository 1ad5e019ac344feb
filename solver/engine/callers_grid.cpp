#include "solver/engine/callers_grid.hpp"

#include <fmt/format.h>

#include "solver/linalg/callers_array.hpp"

namespace graphsolve {
namespace {

Grid grid_of(const GridMatrix& a) {
  Grid grid{static_cast<int>(std::min<std::size_t>(a.cells.size(), 4)), {}};
  for (int axis = 0; axis < std::min(grid.dimensions, 3); ++axis) {
    grid.cells.counts.at(axis) = a.cells[axis];
    grid.lower.at(axis) = a.lower.at(axis);
    grid.upper.at(axis) = a.upper.at(axis);
  }
  grid.validate();
  return grid;
}

bool is_same_array(const Coefficient& a, const Coefficient& b) {
  return a.is_array && b.is_array && a.values.data == b.values.data && a.values.floats == b.values.floats &&
         a.values.strides == b.values.strides;
}

}  // namespace

CallersGrid::CallersGrid(Executor& executor, const GridMatrix& a) : executor_(executor), grid_(grid_of(a)) {
  const std::vector diffusion =
      a.diffusion_by_axis.empty() ? std::vector(grid_.dimensions, a.diffusion) : a.diffusion_by_axis;
  if (std::ssize(diffusion) != grid_.dimensions)
    throw InputError("diffusion_by_axis needs one coefficient for each axis");
  for (int axis = 0; axis < grid_.dimensions; ++axis) {
    const bool as_before = axis > 0 && is_same_array(diffusion[axis], diffusion[axis - 1]);
    coefficients_.diffusion.at(axis) = as_before
                                           ? coefficients_.diffusion.at(axis - 1)
                                           : take("diffusion", diffusion[axis], grid_.cells, Sign::positive);
    take_boundary(a, axis);
  }
  coefficients_.reaction = take("reaction", a.reaction, grid_.cells, Sign::any);
  coefficients_.arrays_last = std::ranges::all_of(copies_, [](const auto& copy) { return copy.size() == 0; });
  if (copies_.empty()) return;
  run_judged(executor,
             [&](Recorder& rec, Verdict* verdict) { record_checks(rec, grid_, coefficients_, verdict); });
}

void CallersGrid::take_boundary(const GridMatrix& a, int axis) {
  const bool periodic = coefficients_.periodic.at(axis) = a.boundary.at(Side{axis, false}.number()).is_periodic;
  for (const Side side : {Side{axis, false}, Side{axis, true}}) {
    const Boundary& boundary = a.boundary.at(side.number());
    if (boundary.is_periodic != periodic)
      throw InputError(fmt::format("along {}, both ends must be periodic, or neither", axis_names.at(axis)));
    if (periodic) continue;
    coefficients_.walls.at(side.number()) = checked_wall({boundary.a, boundary.b}, side, "boundary");
    coefficients_.wall_values.at(side.number()) =
        take("the value on " + side.name(), boundary.value, side.layer_in(grid_), Sign::any);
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
