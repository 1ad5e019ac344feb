#include "solver/operators/grid/stretching.hpp"

#include <fmt/format.h>

#include <numbers>

namespace graphsolve {

void Stretching::set_edges(Grid& grid, int axis, std::vector<double> values, const std::string& key) {
  const auto refuse = [&](const std::string& why) { throw InputError(key + ": " + why); };
  if (axis >= grid.dimensions) refuse(fmt::format("the grid is {}D", grid.dimensions));
  if (std::ssize(values) != grid.cells[axis] + 1) {
    refuse(fmt::format("has {} values, but {} cells have {} edges", values.size(), grid.cells[axis],
                       grid.cells[axis] + 1));
  }
  for (std::size_t n = 0; n < values.size(); ++n) {
    if (!std::isfinite(values[n])) refuse(fmt::format("edge {}, counting from 0, is not finite", n));
    if (n == 0) continue;
    const double width = values[n] - values[n - 1];
    if (width <= 0) {
      refuse(fmt::format("edges must rise, but edge {}, counting from 0, is {} after {}", n, values[n],
                         values[n - 1]));
    }
    if (!std::isnormal(width * width))
      refuse(fmt::format("cell {}, counting from 0, has a size of {}; use other units", n - 1, width));
  }
  grid.lower.at(axis) = values.front();
  grid.upper.at(axis) = values.back();
  edges.at(axis) = std::move(values);
}

void Stretching::check_coordinates(const Grid& grid, bool first_axis_is_periodic,
                                   const std::string& key) const {
  if (coordinates == Coordinates::cartesian) return;
  const auto refuse = [&](const std::string& why) { throw InputError(key + ": " + why); };
  if (coordinates != Coordinates::cylindrical)
    refuse(fmt::format("cannot be {}", static_cast<int>(coordinates)));
  if (grid.lower[0] < 0)
    refuse(fmt::format("x is the radius, which cannot be negative, but the grid starts at {}", grid.lower[0]));
  if (first_axis_is_periodic) refuse("x is the radius, which cannot be periodic");
  // The margin lets 2π pass when it is written with few digits.
  if (const double angle = grid.upper[1] - grid.lower[1];
      grid.dimensions == 3 && angle > 2.01 * std::numbers::pi)
    refuse(fmt::format("y is the angle in radians, and spans {}, which is more than a full turn", angle));
}

Geometry Stretching::on_host(const Grid& grid) const {
  Geometry geometry{grid, {}, coordinates == Coordinates::cylindrical};
  for (int axis = 0; axis < 3; ++axis)
    geometry.edges.at(axis) = edges.at(axis).empty() ? nullptr : edges.at(axis).data();
  return geometry;
}

DeviceGeometry::DeviceGeometry(Executor& executor, const Grid& grid, const Stretching& stretching)
    : view_(stretching.on_host(grid)) {
  for (int axis = 0; axis < 3; ++axis) {
    if (view_.edges.at(axis) == nullptr) continue;
    edges_.at(axis) = Buffer<double>(executor, stretching.edges.at(axis));
    view_.edges.at(axis) = edges_.at(axis).data();
  }
}

}  // namespace graphsolve
