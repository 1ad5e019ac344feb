#pragma once

#include "solver/amr/composite_rows.hpp"
#include "solver/amr/problem_data.hpp"

namespace graphsolve {

/// Differences of a vector on the leaves, for kernels that estimate errors.
struct SolutionOnMesh {
  ProblemData data;
  CompositeRows rows;
  const double* u;

  /// The next cell towards the middle of the block.
  GS_HD static Index inward(Index cell, int axis) {
    return cell + (BlockMesh::position(cell, axis) < block_width / 2 ? 1 : -1) * BlockMesh::stride(axis);
  }

  /// h²·u'', from the fluxes, so that the kink at a resolved jump in diffusion does not count.
  GS_HD double second_difference(Index cell, int axis) const {
    const Side below{axis, false};
    const Side above{axis, true};
    if (data.mesh.across(cell, below) == Across::coarser || data.mesh.across(cell, above) == Across::coarser)
      cell = inward(cell, axis);
    const double k_below = rows.diffusion_at(cell, below);
    const double k_above = rows.diffusion_at(cell, above);
    return (k_below * rise(cell, below) + k_above * rise(cell, above)) / ((k_below + k_above) / 2);
  }

  /// The change of u from a cell to the next of its size. Behind a wall, that is a cell which would give the
  /// wall's flux.
  GS_HD double rise(Index cell, Side side) const {
    const BlockMesh& mesh = data.mesh;
    const Across across = mesh.across(cell, side);
    if (across == Across::wall) {
      const Wall& wall = data.walls[side.number()];
      const double value = data.wall_values[side.number()](mesh, cell, mesh.wall_centre(cell, side, data.t));
      const double k = rows.diffusion_at(cell, side);
      const double h = mesh.spacing(side.axis, mesh.block_of(cell).level);
      return wall.weight(k, h) * (h * h / k) * (value - wall.a * u[cell]);
    }
    const Index next = mesh.neighbour(cell, side);
    if (across == Across::leaf) return u[next] - u[cell];
    return mesh.mean_of_children(next, [&](Index child) { return u[child]; }) - u[cell];
  }

  GS_HD double outflow(Index cell) const {
    return rows.outflow<true>(cell, [&](Index next, Depth /*depth*/) { return u[next]; });
  }
};

}  // namespace graphsolve
