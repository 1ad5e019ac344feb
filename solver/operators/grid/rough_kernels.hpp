#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/linalg/lattice.hpp"
#include "solver/linalg/numbering.hpp"
#include "solver/linalg/verdict.hpp"
#include "solver/operators/grid/geometry.hpp"
#include "solver/operators/grid/rough_coefficients.hpp"

// The kernels that turn a rough grid's coefficients into what its stencil reads.
namespace graphsolve {

/// Notes the values that are not allowed, and hands the first to the verdict.
struct RoughChecks {
  /// Each RoughField has a fault, which lacks only the place and the value.
  const Fault* faults;
  Verdict* verdict;
  Spans spans;

  GS_HD static void note(FirstFound& refused, Index field, Index place, double value) {
    refused.merge({Count{field} << 32 | place, value});
  }
  GS_HD void report(const FirstFound& refused, const Lattice& lattice) const {
    if (!refused.found()) return;
    const auto field = static_cast<Index>(refused.index >> 32);
    const bool on_faces = field >= first_face_field && field < first_wall_field;
    const Extent extent = on_faces ? lattice.faces(field - first_face_field) : lattice.extent();
    const auto place = static_cast<Index>(refused.index & 0xffffffff);
    const auto at =
        spans.global(cell_from_index(place, static_cast<Index>(extent[0]), static_cast<Index>(extent[1]))).at;
    Fault fault = faults[field];
    fault.at = {at[0], at[1], at[2]};
    fault.value = refused.value;
    verdict->refuse(fault);
  }
};

struct RoughKernel {
  static constexpr int dimensions = 3;
  Lattice lattice;
  Geometry geometry;
  RoughCoefficients given;
  RoughChecks checks;
  double* weights;

  /// The geometry is that of the whole grid.
  GS_HD Cell global(const Cell& cell) const { return checks.spans.global(cell); }
};

struct CellCensus {
  /// Its value is the rank that has found it, since it can only be NaN.
  FirstFound refused;
  Tally unknowns;

  GS_HD void merge(const CellCensus& other) {
    refused.merge(other.refused);
    unknowns.merge(other.unknowns);
  }
};

/// An unknown cell's weight is its volume. That of any other is zero.
struct WeighCells : RoughKernel {
  static constexpr const char* name = "weigh the cells";
  using Accumulator = CellCensus;
  Fault if_none_is_unknown;
  int rank;

  GS_HD void operator()(const Cell& cell, CellCensus& census) const {
    const double solid = given.solid(cell);
    const double fixed = solid > 0 ? 0 : given.fixed(cell);
    if (std::isnan(solid)) RoughChecks::note(census.refused, solid_field, cell.index, rank);
    if (std::isnan(fixed)) RoughChecks::note(census.refused, fixed_field, cell.index, rank);
    const bool is_gap = solid > 0 || fixed > 0;
    weights[cell.index] = is_gap ? 0 : geometry.volume(global(cell));
    census.unknowns.add(is_gap ? 0 : 1);
  }
  GS_HD void finish(const CellCensus& census) const {
    if (census.refused.value == rank)
      checks.report({census.refused.index, std::numeric_limits<double>::quiet_NaN()}, lattice);
    if (census.unknowns.value() == 0) checks.verdict->refuse(if_none_is_unknown);
  }
};

struct FindBusyRuns {
  static constexpr const char* name = "find runs with unknown cells";
  View<const double> weights;
  std::uint8_t* busy;

  GS_HD void operator()(const Cell& run) const {
    int unknowns = 0;
    GS_UNROLL
    for (Index n = 0; n < busy_run; ++n)
      unknowns +=
          weights[std::min(run.index * busy_run + n, static_cast<Index>(weights.size) - 1)] != 0 ? 1 : 0;
    busy[run.index] = unknowns > 0 ? 1 : 0;
  }
};

/// Finds the conductance of every face, each cell's sink, and what walls and fixed cells add to b. A cell
/// stores its lower faces, and a last cell its upper one too.
struct MeasureRoughCells : RoughKernel {
  static constexpr const char* name = "conductances of a rough grid";
  using Accumulator = FirstFound;
  /// They may be null.
  std::array<double*, 3> faces;
  /// The reaction that varies, and the conductances to fixed cells. It may be null.
  double* sinks;
  /// The terms are per unit volume. A fixed cell has no b, and keeps its value here. The array may be null.
  double* terms;

  /// What one face means to an unknown cell.
  struct Flux {
    double conductance = 0, sink = 0, term = 0;
  };

  GS_HD void operator()(const Cell& cell, FirstFound& refused) const {
    const double weight = weights[cell.index];
    Flux total;
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= geometry.grid.dimensions) continue;
      GS_UNROLL
      for (int upper = 0; upper < 2; ++upper) {
        const Flux flux = weight != 0 ? flux_through(cell, {axis, upper != 0}, refused) : Flux();
        if (faces[axis] != nullptr && (upper == 0 || lattice.is_last(cell, axis)))
          faces[axis][lattice.lower_face(cell, axis) + upper * lattice.stride(axis)] = flux.conductance;
        total.sink += flux.sink;
        total.term += flux.term;
      }
    }
    if (weight != 0 && !given.reaction.is_constant())
      total.sink += weight * finite(given.reaction(cell), reaction_field, cell, refused);
    if (sinks != nullptr) sinks[cell.index] = total.sink;
    if (terms == nullptr) return;
    if (weight != 0) {
      terms[cell.index] = total.term / weight;
    } else {
      terms[cell.index] =
          given.solid(cell) > 0 ? 0 : finite(given.fixed_value(cell), fixed_value_field, cell, refused);
    }
  }
  GS_HD void finish(const FirstFound& refused) const { checks.report(refused, lattice); }

  GS_HD Flux flux_through(const Cell& cell, Side side, FirstFound& refused) const {
    const int axis = side.axis;
    const bool is_outermost = side.upper ? lattice.is_last(cell, axis) : Lattice::is_first(cell, axis);
    if (is_outermost && !given.periodic[axis]) return flux_through_wall(cell, side, refused);
    if (lattice.cells[axis] == 1) return {};
    const Cell next = side.upper ? lattice.above(cell, axis) : lattice.below(cell, axis);
    const bool is_unknown = weights[next.index] != 0;
    if (!is_unknown && given.solid(next) > 0) return {};
    if (is_unknown && side.upper && !is_outermost) return {};  // It is the lower face of the next cell.

    // Both ends of a periodic axis must get the same bits, so all is seen from the cell above the face.
    const Cell above = side.upper ? next : cell;
    const Cell below = side.upper ? cell : next;
    const double k_above = diffusion_at(is_unknown ? above : cell, above, axis, refused);
    const double k_below = given.has_faces || !is_unknown ? k_above : diffusion_at(below, above, axis, refused);
    if (k_above == 0) return {};
    const double conductance =
        2 * geometry.area(global(above), {axis, false}) /
        (geometry.length(global(below), axis) / k_below + geometry.length(global(above), axis) / k_above);
    if (is_unknown) return {conductance};
    return {0, conductance, conductance * given.fixed_value(next)};
  }

  GS_HD Flux flux_through_wall(const Cell& cell, Side side, FirstFound& refused) const {
    const double area = geometry.area(global(cell), side);
    if (area == 0) return {};  // The axis of a cylinder is no wall.
    Cell face = cell;
    face.at[side.axis] += side.upper ? 1 : 0;
    const double k = diffusion_at(cell, face, side.axis, refused);
    if (k == 0) return {};
    const int number = side.number();
    Cell in_layer = cell;
    in_layer.at[side.axis] = 0;
    Wall wall = given.walls[number];
    if (!given.wall_a[number].is_constant()) wall.a = given.wall_a[number](in_layer);
    if (!given.wall_b[number].is_constant()) wall.b = given.wall_b[number](in_layer);
    if (!wall.is_allowed()) RoughChecks::note(refused, first_wall_field + number, cell.index, 0);
    const double length = geometry.length(global(cell), side.axis);
    const double share = area * length * wall.weight(k, length);
    const double value =
        finite(given.wall_values[number](in_layer), first_wall_value_field + number, cell, refused);
    return {wall.a * share, 0, value * share};
  }

  /// The diffusion of `cell` or, if it is given on faces, that of the face below the cell at the coordinates of
  /// `face`.
  GS_HD double diffusion_at(const Cell& cell, const Cell& face, int axis, FirstFound& refused) const {
    if (!given.has_faces) {
      const double k = given.diffusion[axis](cell);
      if (!is_allowed(k, true)) RoughChecks::note(refused, first_diffusion_field + axis, cell.index, k);
      return k;
    }
    const double k = given.faces[axis](face);
    if (!std::isfinite(k) || k < 0) {
      const Extent all = lattice.faces(axis);
      const auto place = static_cast<Index>(face.at[0] + all[0] * (face.at[1] + all[1] * face.at[2]));
      RoughChecks::note(refused, first_face_field + axis, place, k);
    }
    return k;
  }

  GS_HD static double finite(double value, Index field, const Cell& cell, FirstFound& refused) {
    if (!std::isfinite(value)) RoughChecks::note(refused, field, cell.index, value);
    return value;
  }
};

}  // namespace graphsolve
