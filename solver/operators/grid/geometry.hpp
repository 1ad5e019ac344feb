#pragma once

#include "solver/operators/grid/grid.hpp"

namespace graphsolve {

/// Where a grid's cells are. The edges are in the memory of whoever calls its functions.
struct Geometry {
  Grid grid;
  /// An even axis has null for its edges.
  std::array<const double*, 3> edges{};
  bool is_cylindrical = false;

  bool has_equal_cells() const { return !is_cylindrical && edges == decltype(edges){}; }
  GS_HD bool is_angle(int axis) const { return is_cylindrical && grid.dimensions == 3 && axis == 1; }

  GS_HD double edge(int axis, Count at) const {
    if (edges[axis] != nullptr) return edges[axis][at];
    if (at == grid.cells[axis]) return grid.upper[axis];
    return grid.lower[axis] + static_cast<double>(at) * grid.spacing(axis);
  }
  GS_HD double width(int axis, Index at) const {
    return edges[axis] != nullptr ? edges[axis][at + 1] - edges[axis][at] : grid.spacing(axis);
  }
  GS_HD double middle(int axis, Index at) const {
    if (edges[axis] != nullptr) return edges[axis][at] / 2 + edges[axis][at + 1] / 2;
    return grid.lower[axis] + (at + 0.5) * grid.spacing(axis);
  }

  /// The point is the cell's centre. Along `face_axis`, if that is given, it is at the cell's lower edge
  /// instead.
  GS_HD SpaceTime point(const Cell& cell, double t, int face_axis = -1) const {
    SpaceTime point{0, 0, 0, t};
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < grid.dimensions)
        point[axis] = axis == face_axis ? edge(axis, cell.at[axis]) : middle(axis, cell.at[axis]);
    }
    return point;
  }

  /// A cell's size along an axis is a length even if the axis is an angle.
  GS_HD double length(const Cell& cell, int axis) const {
    return width(axis, cell.at[axis]) * (is_angle(axis) ? middle(0, cell.at[0]) : 1);
  }
  /// A cell's volume, over the mean volume of the box's cells. It is exactly 1 if they are equal.
  GS_HD double volume(const Cell& cell) const {
    double volume = is_cylindrical ? middle(0, cell.at[0]) / (grid.lower[0] / 2 + grid.upper[0] / 2) : 1;
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (edges[axis] != nullptr) volume *= width(axis, cell.at[axis]) / grid.spacing(axis);
    }
    return volume;
  }
  /// The area of one of a cell's faces, over that same mean volume.
  GS_HD double area(const Cell& cell, Side side) const {
    const double section = volume(cell) / length(cell, side.axis);
    if (!is_cylindrical || side.axis != 0) return section;
    return section * (edge(0, cell.at[0] + (side.upper ? 1 : 0)) / middle(0, cell.at[0]));
  }
};

}  // namespace graphsolve
