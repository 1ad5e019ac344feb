#pragma once

#include "graphs/core/accumulators.hpp"
#include "solver/amr/composite_rows.hpp"
#include "solver/amr/regrid.hpp"
#include "solver/amr/survey_kernels.hpp"

// The error estimate of each block; docs/refinement.md gives the reasons for its terms.
namespace graphsolve {

/// One item a slot.
struct EstimateFromSurveys {
  static constexpr const char* name = "estimate from the data";
  const BlockSurvey* surveys;
  bool with_prediction;
  BlockEstimate* estimates;

  GS_HD void operator()(const Cell& slot) const {
    const BlockSurvey& survey = surveys[slot.index];
    estimates[slot.index] = {std::max(survey.unresolved, with_prediction ? survey.predicted : 0),
                             survey.forced};
  }
};

/// Raises the leaves' estimates by what their cells show, and finds the largest.
struct EstimateLeaves : StoresTotal<Maximum> {
  static constexpr const char* name = "estimate the error";
  ProblemData data;
  /// The time that the mesh must last until.
  double until;
  const BlockSurvey* surveys;
  /// Both are unused if u is null.
  CompositeRows rows;
  const double* u;
  BlockEstimate* estimates;

  GS_HD void operator()(const Cell& position, Maximum& largest) const {
    const BlockMesh& mesh = data.mesh;
    const Index cell = position.index;
    if (!mesh.block_of(cell).is_leaf()) return;
    const BlockSurvey& survey = surveys[mesh.slot_of(cell)];
    double error = survey.unresolved;
    double curvature = 0;
    for (int axis = 0; axis < mesh.dimensions(); ++axis) {
      for (const bool upper : {false, true}) error = std::max(error, imbalance(cell, {axis, upper}));
      if (u == nullptr) continue;
      curvature += std::fabs(second_difference(cell, axis));
      error = std::max(error, survey.per_difference * std::fabs(u[inward(cell, axis)] - u[cell]));
    }
    if (u != nullptr) error = std::max({error, curvature / 12, survey.per_value * std::fabs(u[cell])});
    raise_shared(estimates[mesh.slot_of(cell)].error, error);
    largest.add(error);
  }

  GS_HD static Index inward(Index cell, int axis) {
    return cell + (BlockMesh::position(cell, axis) < block_width / 2 ? 1 : -1) * BlockMesh::stride(axis);
  }

  /// h²·u'', from the fluxes, so that the kink at a resolved jump in diffusion does not count.
  GS_HD double second_difference(Index cell, int axis) const {
    const auto has_value = [&](Side side) {
      const Across across = data.mesh.across(cell, side);
      return across == Across::wall ? data.walls[side.number()].b == 0 : across != Across::coarser;
    };
    const Side below{axis, false};
    const Side above{axis, true};
    if (!has_value(below) || !has_value(above)) cell = inward(cell, axis);
    const double k_below = rows.diffusion_at(cell, below);
    const double k_above = rows.diffusion_at(cell, above);
    return (k_below * rise(cell, below) + k_above * rise(cell, above)) / ((k_below + k_above) / 2);
  }

  /// From a cell to the next of its size, or to its mirror image in a Dirichlet wall.
  GS_HD double rise(Index cell, Side side) const {
    const BlockMesh& mesh = data.mesh;
    const Across across = mesh.across(cell, side);
    if (across == Across::wall) {
      const double value = data.wall_values[side.number()](mesh, cell, mesh.wall_centre(cell, side, data.t));
      return 2 * (value / data.walls[side.number()].a - u[cell]);
    }
    const Index next = mesh.neighbour(cell, side);
    if (across == Across::leaf) return u[next] - u[cell];
    return mesh.mean_of_children(next, [&](Index child) { return u[child]; }) - u[cell];
  }

  /// Sampling the source at centres errs by h²/24·f'' in each cell. Between equal cells that cancels, but at
  /// finer ones and at walls that do not fix u it leaves a layer of false source, which is felt far away.
  GS_HD double imbalance(Index cell, Side side) const {
    const BlockMesh& mesh = data.mesh;
    const Across across = mesh.across(cell, side);
    const bool is_open_wall = across == Across::wall && data.walls[side.number()].b != 0;
    if (!data.source.is_formula() || (across != Across::covered && !is_open_wall)) return 0;
    const SpaceTime centre = mesh.centre(cell, data.t);
    const Index inner = inward(cell, side.axis);
    const auto change_at = [&](double t) {
      return std::fabs(data.source(mesh, cell, mesh.centre(cell, t)) -
                       data.source(mesh, inner, mesh.centre(inner, t)));
    };
    const double change_now = change_at(data.t);
    double change = until > data.t ? std::max(change_now, change_at(until)) : change_now;
    const double c = data.reaction(mesh, cell, centre);
    if (c != 0 || data.run_rate != 0) {
      // Only the part of the source that diffuses counts, and that takes a solution to tell.
      if (u == nullptr) return 0;
      const double diffusing =
          std::fabs(outflow(inner) - outflow(is_open_wall ? inward(inner, side.axis) : cell));
      if (diffusing < change_now) change *= diffusing / change_now;
    }
    const double h = mesh.spacing(side.axis, mesh.block_of(cell).level);
    return change / 24 * data.response(data.diffusion[side.axis](mesh, cell, centre), c, h);
  }

  GS_HD double outflow(Index cell) const {
    return rows.outflow<true>(cell, [&](Index next, Depth /*depth*/) { return u[next]; });
  }
};

}  // namespace graphsolve
