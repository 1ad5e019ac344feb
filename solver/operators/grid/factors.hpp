#pragma once

#include "solver/operators/grid/coefficients.hpp"
#include "solver/operators/grid/geometry.hpp"

namespace graphsolve {

/// The one-dimensional operators whose sum is a separable grid's. A cell's weight is the product of its masses.
/// A face's conductance is its link, times its axis's diffusion and the masses along the other axes.
struct Factors {
  Geometry geometry;
  /// It is 1 where the diffusion is an array.
  std::array<double, 3> diffusion{1, 1, 1};
  /// The walls go by Side::number(). A periodic axis does not use its two.
  std::array<Wall, 6> walls{};
  std::array<bool, 3> periodic{};

  GS_HD Index cells(int axis) const { return static_cast<Index>(geometry.grid.cells[axis]); }

  GS_HD double mass(int axis, Index at) const {
    return geometry.width(axis, at) / geometry.grid.spacing(axis) * girth(axis, geometry.middle(axis, at));
  }

  /// The link of the face below the cell `at`, which may be one past the last. It is for a diffusion of 1, so
  /// that eigenvectors outlast a change of that.
  GS_HD double link(int axis, Index at) const {
    const Index count = cells(axis);
    if (axis >= geometry.grid.dimensions || (periodic[axis] && count == 1)) return 0;
    const double area = girth(axis, geometry.edge(axis, at)) / geometry.grid.spacing(axis);
    if (periodic[axis] || (at > 0 && at < count)) {
      return 2 * area /
             (geometry.width(axis, at > 0 ? at - 1 : count - 1) + geometry.width(axis, at < count ? at : 0));
    }
    const Wall& wall = walls[Side{axis, at > 0}.number()];
    if (wall.a == 0) return 0;
    return area / (geometry.width(axis, at > 0 ? count - 1 : 0) / 2 + wall.b / wall.a * diffusion[axis]);
  }

  /// What the links of `axis` are multiplied by in the cells at this place along x.
  GS_HD double metric(int axis, Index at) const {
    return geometry.is_angle(axis) ? 1 / (geometry.middle(0, at) * geometry.middle(0, at)) : 1;
  }

 private:
  /// A cylinder's circumference, over that at the middle of its radii.
  GS_HD double girth(int axis, double radius) const {
    const Grid& grid = geometry.grid;
    return geometry.is_cylindrical && axis == 0 ? radius / (grid.lower[0] / 2 + grid.upper[0] / 2) : 1;
  }
};

}  // namespace graphsolve
