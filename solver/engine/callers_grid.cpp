#include "solver/engine/callers_grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/operators/grid/setup_kernels.hpp"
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

Extent layer_of(const Grid& grid, int axis) {
  Extent layer = grid.cells;
  layer.counts.at(axis) = 1;
  return layer;
}

bool is_same_array(const Coefficient& a, const Coefficient& b) {
  return a.is_array && b.is_array && a.values.data == b.values.data && a.values.strides == b.values.strides;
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
}

void CallersGrid::compute_boundary_terms(Buffer<double>& terms) const {
  terms.ensure_size(executor_, wall_values_.empty() ? 0 : grid_.cells.cells());
  if (wall_values_.empty()) return;
  executor_.zero(terms.data(), terms.bytes());
  const HostReduction<FirstFound> add(executor_);
  for (const auto& [side, values] : wall_values_) {
    add(layer_of(grid_, side.axis), AddWallTerm{{},
                                                grid_,
                                                Lattice(grid_.cells, {}),
                                                side,
                                                coefficients_.walls.at(side.number()),
                                                coefficients_.diffusion.at(side.axis),
                                                {},
                                                0,
                                                terms.view(),
                                                values});
  }
}

void CallersGrid::take_boundary(const GridMatrix& a, int axis) {
  const bool periodic = coefficients_.periodic.at(axis) = a.boundary.at(Side{axis, false}.number()).is_periodic;
  for (const Side side : {Side{axis, false}, Side{axis, true}}) {
    const Boundary& boundary = a.boundary.at(side.number());
    if (boundary.is_periodic != periodic)
      throw InputError(fmt::format("along {}, both ends must be periodic, or neither", axis_names.at(axis)));
    if (periodic) continue;
    coefficients_.walls.at(side.number()) = checked_wall({boundary.a, boundary.b}, side, "boundary");
    const CellValues values =
        take("the value on " + side.name(), boundary.value, layer_of(grid_, axis), Sign::any);
    if (!values.is_constant() || values.constant != 0) wall_values_.emplace_back(side, values);
  }
}

CellValues CallersGrid::take(const std::string& name, const Coefficient& coefficient, const Extent& extent,
                             Sign sign) {
  const CheckedField field(executor_, grid_, {coefficient.constant, {}, name}, sign);
  if (!coefficient.is_array) return {{}, field.uniform_value(0)};
  const CellValues values{
      CallersArray(name.c_str(), coefficient.values, extent).readable(executor_, copies_.emplace_back())};
  const FirstFound refused =
      HostReduction<FirstFound>(executor_)(extent, CheckValues{{}, values, field.must_be_positive()});
  if (!refused.found()) return values;
  const Cell cell = Grid{grid_.dimensions, extent}.cell(refused.index);
  field.refuse(refused.value,
               fmt::format(" in cell ({}), counting from 0",
                           fmt::join(cell.at.begin(), cell.at.begin() + grid_.dimensions, ", ")),
               0);
}

}  // namespace graphsolve
