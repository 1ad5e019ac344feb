#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/kernel.hpp"
#include "solver/amr/solution_on_mesh.hpp"

namespace graphsolve {

/// The residual of u in equations that integrate the formulas, instead of sampling them at centres.
struct MeasureDefect : SolutionOnMesh {
  static constexpr const char* name = "defect";
  /// Gauss's two points, from a cell's centre, in cells.
  static constexpr double gauss_offset = 0.28867513459481287;
  const double* b;
  View<double> defect;

  GS_HD void operator()(const Cell& position) const {
    const BlockMesh& mesh = data.mesh;
    const Index cell = position.index;
    defect[cell] = 0;
    if (!mesh.block_of(cell).is_leaf()) return;
    const SpaceTime centre = mesh.centre(cell, data.t);
    double sum = b[cell] - rows.reaction_at(cell) * u[cell] - outflow(cell);
    for (int axis = 0; axis < mesh.dimensions(); ++axis) {
      sum += mean_excess(data.source, cell, centre, axis) -
             u[cell] * mean_excess(data.reaction, cell, centre, axis);
      if (rows.reaction_at(cell) != 0) sum -= rows.reaction_at(cell) * second_difference(cell, axis) / 24;
      for (const bool upper : {false, true}) {
        const Side side{axis, upper};
        const Across across = mesh.across(cell, side);
        if (across == Across::leaf) sum += missing_inflow(cell, side);
        if (across == Across::wall) sum += missing_wall_inflow(cell, side);
      }
    }
    // A formula may be singular between centres; the local estimate deals with that.
    if (std::isfinite(sum)) defect[cell] = sum;
  }

  GS_HD double value_at(const BlockField& field, Index cell, SpaceTime point, int axis, double cells) const {
    point[axis] += cells * data.mesh.spacing(axis, data.mesh.block_of(cell).level);
    return field(data.mesh, cell, point);
  }

  /// The mean across the cell along one axis, less the value at `point`.
  GS_HD double mean_excess(const BlockField& field, Index cell, const SpaceTime& point, int axis) const {
    if (!field.is_formula()) return 0;
    const double both =
        value_at(field, cell, point, axis, -gauss_offset) + value_at(field, cell, point, axis, gauss_offset);
    return both / 2 - field(data.mesh, cell, point);
  }

  /// The mean of 1 / diffusion from a cell's centre to one of its faces.
  GS_HD double resistance_to(Index cell, Side side) const {
    const SpaceTime centre = data.mesh.centre(cell, data.t);
    const auto at = [&](double cells) {
      return 1 / value_at(data.diffusion[side.axis], cell, centre, side.axis, side.upper ? cells : -cells);
    };
    return (at(0.25 - gauss_offset / 2) + at(0.25 + gauss_offset / 2)) / 2;
  }

  /// Beyond a factor of two, a correction no longer acts linearly.
  GS_HD static double bounded(double diffusion, double used) { return std::min(diffusion, 2 * used); }

  GS_HD double missing_inflow(Index cell, Side side) const {
    if (!data.diffusion[side.axis].is_formula()) return 0;
    const Index next = data.mesh.neighbour(cell, side);
    const double used = rows.diffusion_at(cell, side);
    const double better = bounded(2 / (resistance_to(cell, side) + resistance_to(next, side.opposite())), used);
    return (better - used) * rows.inverse_square(side.axis, data.mesh.block_of(cell).level) *
           (u[next] - u[cell]);
  }

  GS_HD double missing_wall_inflow(Index cell, Side side) const {
    const BlockMesh& mesh = data.mesh;
    const Wall& wall = data.walls[side.number()];
    const BlockField& value = data.wall_values[side.number()];
    const SpaceTime point = mesh.wall_centre(cell, side, data.t);
    const double h = mesh.spacing(side.axis, mesh.block_of(cell).level);
    const double used = rows.diffusion_at(cell, side);
    const double weight = wall.weight(bounded(1 / resistance_to(cell, side), used), h);
    double sum = (weight - wall.weight(used, h)) * (value(mesh, cell, point) - wall.a * u[cell]);
    for (int axis = 0; wall.b != 0 && axis < mesh.dimensions(); ++axis) {
      if (axis != side.axis) sum += weight * mean_excess(value, cell, point, axis);
    }
    return sum;
  }
};

/// The largest |value − mean| on the leaves.
struct MeasureLargest : StoresTotal<Maximum> {
  static constexpr const char* name = "largest on the leaves";
  BlockWeights weights;
  const double* values;
  /// A null mean stands for zero.
  const double* mean;

  GS_HD void operator()(const Cell& cell, Maximum& largest) const {
    if (weights.at(cell) != 0) largest.add(std::fabs(values[cell.index] - (mean != nullptr ? *mean : 0)));
  }
};

}  // namespace graphsolve
