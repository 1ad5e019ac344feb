#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/linalg/lattice.hpp"
#include "solver/linalg/verdict.hpp"
#include "solver/operators/grid/coefficients.hpp"

// The kernels that turn a grid's coefficients into what its stencil reads.
namespace graphsolve {

/// Refuses the first value that is not allowed.
struct CheckCells {
  static constexpr const char* name = "check values";
  static constexpr int dimensions = 3;
  static constexpr int batch = 4;
  using Accumulator = FirstFound;
  Lattice lattice;
  CellValues values;
  /// The fault lacks only the value, and its place is that of the first cell.
  Fault fault;
  Verdict* verdict;

  GS_HD double read(const Cell& cell) const { return values(cell); }
  GS_HD void operator()(const Cell& cell, double value, FirstFound& refused) const {
    if (!is_allowed(value, fault.kind == Fault::Kind::cell_not_positive)) refused.merge({cell.index, value});
  }
  GS_HD void finish(const FirstFound& refused) const {
    if (!refused.found()) return;
    const auto at = cell_from_index(static_cast<Index>(refused.index), lattice.cells[0], lattice.cells[1]).at;
    verdict->refuse({fault.kind,
                     fault.dimensions,
                     fault.subject,
                     {fault.at[0] + at[0], fault.at[1] + at[1], fault.at[2] + at[2]},
                     refused.value});
  }
};

struct GridKernel {
  static constexpr int dimensions = 3;
  Lattice lattice;
  int axes;
  std::array<double, 3> spacing;
  GridCoefficients given;

  GS_HD const Wall& wall(int axis, bool upper) const { return given.walls[Side{axis, upper}.number()]; }
};

/// The conductance of every face, per unit volume. A cell does its lower faces, and a last cell its upper one
/// too.
struct MeasureFaces : GridKernel {
  static constexpr const char* name = "face conductances";
  std::array<double*, 3> faces;

  GS_HD void operator()(const Cell& cell) const {
    std::array<double, 3> lower{};
    GS_UNROLL
    for (int a = 0; a < 3; ++a) {
      if (a < axes) lower[a] = conductance(cell, a, false);
    }
    GS_UNROLL
    for (int a = 0; a < 3; ++a) {
      if (a >= axes) continue;
      const Index face = lattice.lower_face(cell, a);
      faces[a][face] = lower[a];
      if (lattice.is_last(cell, a)) faces[a][face + lattice.stride(a)] = conductance(cell, a, true);
    }
  }

  GS_HD double conductance(const Cell& cell, int axis, bool upper) const {
    const double* on_faces = given.face_diffusion[axis];
    const auto diffusion_at = [&](const Cell& at) {
      return on_faces != nullptr ? on_faces[lattice.lower_face(cell, axis) + (upper ? lattice.stride(axis) : 0)]
                                 : given.diffusion[axis](at);
    };
    const double h = spacing[axis];
    const double below = diffusion_at(upper ? cell : lattice.below(cell, axis));
    const double above = diffusion_at(upper ? lattice.above(cell, axis) : cell);
    if (!given.periodic[axis] && (upper || Lattice::is_first(cell, axis)))
      return wall(axis, upper).conductance(below, h);
    if (lattice.cells[axis] == 1) return 0;
    // The harmonic mean, in a form whose product cannot overflow.
    return 2 * below * (above / (below + above)) / (h * h);
  }
};

/// What the boundary values add to b.
struct SumWallTerms : GridKernel {
  static constexpr const char* name = "boundary terms";
  double* terms;

  GS_HD void operator()(const Cell& cell) const {
    double sum = 0;
    GS_UNROLL
    for (int side = 0; side < 6; ++side) {
      const int axis = side / 2;
      const bool upper = side % 2 != 0;
      if (given.wall_values[side].is_zero() ||
          !(upper ? lattice.is_last(cell, axis) : Lattice::is_first(cell, axis)))
        continue;
      Cell in_layer = cell;
      in_layer.at[axis] = 0;
      sum += wall(axis, upper).weight(given.diffusion[axis](cell), spacing[axis]) *
             given.wall_values[side](in_layer);
    }
    terms[cell.index] = sum;
  }
};

/// Copies the reaction into a dense array, and finds whether it is zero everywhere.
struct GatherReaction {
  static constexpr const char* name = "gather the reaction";
  static constexpr int dimensions = 3;
  using Accumulator = Maximum;
  CellValues reaction;
  double* values;
  Flag* is_zero;

  GS_HD void operator()(const Cell& cell, Maximum& largest) const {
    largest.add(std::fabs(values[cell.index] = reaction(cell)));
  }
  GS_HD void finish(const Maximum& largest) const { *is_zero = largest.value() == 0 ? 1 : 0; }
};

}  // namespace graphsolve
