#pragma once

#include <string>

#include "graphs/core/extent.hpp"

namespace graphsolve {

/// x, y, z and t.
using SpaceTime = std::array<double, 4>;

inline constexpr std::array<char, 3> axis_names{'x', 'y', 'z'};

/// A box cut into equal cells. An axis beyond `dimensions` has one cell, and its coordinate is 0.
struct Grid {
  int dimensions = 1;
  Extent cells;
  std::array<double, 3> lower{0, 0, 0};
  std::array<double, 3> upper{1, 1, 1};

  GS_HD double spacing(int axis) const {
    return (upper[axis] - lower[axis]) / static_cast<double>(cells[axis]);
  }

  Cell cell(Count index) const {
    return cell_from_index(static_cast<Index>(index), static_cast<Index>(cells[0]),
                           static_cast<Index>(cells[1]));
  }

  GS_HD SpaceTime centre(const Cell& cell, double t) const {
    SpaceTime point{0, 0, 0, t};
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < dimensions) point[axis] = lower[axis] + (cell.at[axis] + 0.5) * spacing(axis);
    }
    return point;
  }

  /// It throws InputError if the box is empty or has too many cells. A grid that ranks share may have far more.
  void validate(bool is_shared = false) const;

  /// It returns a text such as "x = 0.5, y = 0.25".
  std::string describe(const SpaceTime& point) const;

  bool operator==(const Grid&) const = default;
};

/// One of the box's sides.
struct Side {
  int axis;
  bool upper;

  GS_HD int number() const { return 2 * axis + (upper ? 1 : 0); }
  GS_HD Side opposite() const { return {axis, !upper}; }
  std::string name() const { return axis_names.at(axis) + std::string(upper ? "_max" : "_min"); }
  /// The layer of cells beside this side.
  Extent layer_in(const Grid& grid) const {
    Extent layer = grid.cells;
    layer.counts.at(axis) = 1;
    return layer;
  }
};

}  // namespace graphsolve
