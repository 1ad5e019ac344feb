#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/linalg/disjoint_sets.hpp"
#include "solver/linalg/fragment_kernels.hpp"
#include "solver/operators/grid/stencil.hpp"

// The kernels that search a rough grid for sealed regions.
namespace graphsolve {

/// The cells as members of SealedRegions' sets.
struct RegionKernel {
  static constexpr int dimensions = 3;
  Lattice lattice;
  StoredCoefficients<double> coefficients;
  const double* weights;
  DisjointSets sets;
  Selection own_cells;

  GS_HD bool is_open(const Cell& cell, int axis, bool upper) const {
    return coefficients.faces[axis] != nullptr &&
           coefficients.faces[axis][lattice.lower_face(cell, axis) + (upper ? lattice.stride(axis) : 0)] > 0;
  }

  /// For a neighbour of an own cell along this axis.
  GS_HD bool is_ghost(const Cell& next, int axis) const {
    return !own_cells.is_all() && !own_cells.holds(next.at[axis], axis);
  }

  /// The member across the cell's lower face, or 0 if that is closed, a wall or another rank's.
  GS_HD Index member_below(const Cell& cell, int axis) const {
    if (Lattice::is_first(cell, axis) && !lattice.wraps(axis)) return 0;
    const Cell below = lattice.below(cell, axis);
    return is_open(cell, axis, false) && !is_ghost(below, axis) ? below.index + 1 : 0;
  }
  GS_HD bool is_held_by_wall(const Cell& cell, int axis) const {
    if (coefficients.faces[axis] == nullptr || lattice.wraps(axis)) return false;
    const double* face = coefficients.faces[axis] + lattice.lower_face(cell, axis);
    return (Lattice::is_first(cell, axis) && face[0] != 0) ||
           (lattice.is_last(cell, axis) && face[lattice.stride(axis)] != 0);
  }
};

/// Whether any cell is held to the ground, and whether any face between cells is closed.
struct Openness {
  Tally grounded, closed;

  GS_HD void merge(const Openness& other) {
    grounded.merge(other.grounded);
    closed.merge(other.closed);
  }
};

/// What is left to do once each cell has joined one neighbour. It lives in device memory.
struct RegionWork {
  Flag has_barriers;
  /// Without barriers, the one set that all cells belong to.
  Index common_root;
};

/// Grounds the cells that have a sink or take no part. Any other cell points to its first open neighbour below,
/// which leaves little to unite.
struct StartRegions : RegionKernel {
  static constexpr const char* name = "start the search for sealed regions";
  using Accumulator = Openness;
  RegionWork* work;

  GS_HD void operator()(const Cell& cell, Openness& found) const {
    const Index own = cell.index + 1;
    Index lowest = own;
    bool is_grounded = weights[cell.index] == 0 || coefficients.reaction != 0 ||
                       (coefficients.cell_reaction != nullptr && coefficients.cell_reaction[cell.index] != 0);
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      is_grounded = is_grounded || is_held_by_wall(cell, axis);
      if (Lattice::is_first(cell, axis)) continue;
      const Index below = member_below(cell, axis);
      found.closed.add(is_open(cell, axis, false) ? 0 : 1);
      if (below != 0) lowest = below;
    }
    found.grounded.add(is_grounded ? 1 : 0);
    sets.lower[own] = is_grounded ? 0 : lowest;
  }
  GS_HD void finish(const Openness& found) const {
    // A uniform reaction has grounded every cell already.
    work->has_barriers = found.closed.value() > 0 && coefficients.reaction == 0 ? 1 : 0;
    work->common_root = found.grounded.value() > 0 ? 0 : lattice.cell_at(own_cells.first).index + 1;
  }
};

struct JoinRegions : RegionKernel {
  static constexpr const char* name = "join cells across open faces";
  const RegionWork* work;

  GS_HD void operator()(const Cell& cell) const {
    if (work->has_barriers == 0) {
      sets.lower[cell.index + 1] = work->common_root;
      return;
    }
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (const Index below = member_below(cell, axis); below != 0) sets.unite(cell.index + 1, below);
    }
  }
};

/// It runs over a rank's rim.
struct LinkRegions : RegionKernel {
  static constexpr const char* name = "link regions across ranks";
  Crossings crossings;

  GS_HD void operator()(const Cell& cell) const {
    GS_UNROLL
    for (int side = 0; side < 6; ++side) {
      const int axis = side / 2;
      const Cell next = side % 2 != 0 ? lattice.above(cell, axis) : lattice.below(cell, axis);
      if (is_ghost(next, axis) && is_open(cell, axis, side % 2 != 0)) crossings.link(cell.index, next.index);
    }
  }
};

}  // namespace graphsolve
