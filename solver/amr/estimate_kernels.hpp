#pragma once

#include "graphs/core/accumulators.hpp"
#include "solver/amr/regrid.hpp"
#include "solver/amr/solution_on_mesh.hpp"
#include "solver/amr/survey_kernels.hpp"

// The error estimate of each block; docs/refinement.md gives the reasons for its terms.
namespace graphsolve {

/// It has an item for each slot.
struct EstimateFromSurveys {
  static constexpr const char* name = "estimate from the data";
  const Block* blocks;
  const BlockSurvey* surveys;
  bool with_prediction;
  BlockEstimate* estimates;
  double* curvatures;

  GS_HD void operator()(const Cell& slot) const {
    const BlockSurvey& survey = surveys[slot.index];
    estimates[slot.index] = {std::max(survey.unresolved, with_prediction ? survey.predicted : 0),
                             survey.forced};
    if (blocks[slot.index].is_leaf()) curvatures[slot.index] = 0;
  }
};

/// Raises the leaves' estimates by what their cells show, and finds the largest. u may be null.
struct EstimateLeaves : StoresTotal<Maximum>, SolutionOnMesh {
  static constexpr const char* name = "estimate the error";
  /// The time that the mesh must last until.
  double until;
  /// In newer blocks u has only been interpolated.
  Index solved_generation;
  const BlockSurvey* surveys;
  BlockEstimate* estimates;
  /// The largest Σ|δ²u| of each block, kept when it is split.
  double* curvatures;

  GS_HD void operator()(const Cell& position, Maximum& largest) const {
    const BlockMesh& mesh = data.mesh;
    const Index cell = position.index;
    if (!mesh.block_of(cell).is_leaf()) return;
    double error = surveys[mesh.slot_of(cell)].unresolved;
    for (int number = 0; number < 2 * mesh.dimensions(); ++number)
      error = std::max(error, imbalance(cell, {number / 2, number % 2 != 0}));
    if (u != nullptr) error = std::max(error, shown_by_solution(cell));
    raise_shared(estimates[mesh.slot_of(cell)].error, error);
    largest.add(error);
  }

  GS_HD double shown_by_solution(Index cell) const {
    const Block& block = data.mesh.block_of(cell);
    const Index slot = data.mesh.slot_of(cell);
    double curvature = 0;
    double difference = 0;
    for (int axis = 0; axis < data.mesh.dimensions(); ++axis) {
      curvature += std::fabs(second_difference(cell, axis));
      difference = std::max(difference, std::fabs(u[inward(cell, axis)] - u[cell]));
    }
    // Interpolation leaves small steps, which no refinement would remove.
    if (block.generation > solved_generation) curvature = std::min(curvature, curvatures[block.parent] / 4);
    raise_shared(curvatures[slot], curvature);
    return std::max({curvature / 12, surveys[slot].per_difference * difference,
                     surveys[slot].per_value * std::fabs(u[cell])});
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
};

}  // namespace graphsolve
