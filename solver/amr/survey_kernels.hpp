#pragma once

#include <algorithm>

#include "graphs/core/atomics.hpp"
#include "graphs/core/kernel.hpp"
#include "solver/amr/problem_data.hpp"

// What a problem's data say about the error before anything is solved. A solution cannot show a feature that
// falls between cell centres, so formulas are sampled along lines inside each cell.
namespace graphsolve {

/// The largest values in one block.
struct BlockSurvey {
  /// The error from features of the source, boundary values or starting field that the cells do not resolve.
  double unresolved = 0;
  /// The least error that the solution will show, judging by the source.
  double predicted = 0;
  /// The errors from unresolved reaction, per unit of u, and from varying diffusion, per difference of u
  /// between cells.
  double per_value = 0;
  double per_difference = 0;
  Flag forced = 0;
  /// The last PickChangedBlocks has picked this block.
  Flag has_changed = 0;
};

/// A formula within one cell.
struct Variation {
  double centre = 0;
  double highest = 0;
  /// The largest range along any line, and along one that no cubic fits.
  double range = 0;
  double roughness = 0;
  /// Σ h²·|f''| over the axes.
  double curvature = 0;
};

/// Takes five samples along each axis in the bit mask. Diagonals close the gaps, which are widest on coarse
/// levels.
GS_HD_CALLED Variation vary(FormulaCode formula, SpaceTime centre, std::array<double, 3> widths, int axes,
                            bool diagonals) {
  // The outer samples stop just short of the faces, because a jump that lies on one is resolved.
  constexpr double step = 0.24995;
  const double middle = evaluate(formula, centre);
  Variation found{middle, middle};
  const bool several_axes = (axes & (axes - 1)) != 0;
  const int lowest_axis = axes & -axes;
  for (int line = 0; line < (diagonals && several_axes ? 11 : 3); ++line) {
    const int along = line < 3 ? axes & 1 << line : axes;
    const int reversed = std::max(line - 3, 0);
    if (along == 0 || (reversed & (~axes | lowest_axis)) != 0) continue;
    std::array<double, 5> f{};
    for (int n = 0; n < 5; ++n) {
      SpaceTime point = centre;
      for (int axis = 0; axis < 3; ++axis) {
        point[axis] += (along >> axis & 1) * (1 - 2 * (reversed >> axis & 1)) * (n - 2) * step * widths[axis];
      }
      f[n] = n == 2 ? middle : evaluate(formula, point);
    }
    const double fourth_difference = f[0] - 4 * f[1] + 6 * f[2] - 4 * f[3] + f[4];
    if (!std::isfinite(fourth_difference)) continue;
    const double highest = std::max({f[0], f[1], f[2], f[3], f[4]});
    const double range = highest - std::min({f[0], f[1], f[2], f[3], f[4]});
    found.highest = std::max(found.highest, highest);
    found.range = std::max(found.range, range);
    if (std::fabs(fourth_difference) > range / 4) found.roughness = std::max(found.roughness, range);
    if (line < 3) found.curvature += 4 * std::fabs(f[0] - 2 * f[2] + f[4]);
  }
  return found;
}

/// Runs over the cells of all blocks newer than a generation, and raises their surveys.
struct SurveyKernel : ProblemData {
  Index surveyed_generation;
  BlockSurvey* surveys;
  bool only_changed;

  GS_HD bool is_due(Index cell) const {
    const Block& block = mesh.block_of(cell);
    return !block.is_free() && block.generation > surveyed_generation &&
           (!only_changed || surveys[mesh.slot_of(cell)].has_changed != 0);
  }

  /// The error in u that a unit error in a wall's value causes.
  GS_HD double wall_response(Side side, double k, double c, Index level) const {
    const Wall& wall = walls[side.number()];
    const double h = mesh.spacing(side.axis, level);
    return std::fabs(wall.weight(k, h)) / (1 / response(k, c, h) + wall.conductance(k, h));
  }
};

/// Covered blocks are surveyed too.
struct SurveyBlocks : SurveyKernel {
  static constexpr const char* name = "survey the data";

  GS_HD void operator()(const Cell& position) const {
    const Index cell = position.index;
    if (!is_due(cell)) return;
    const Block& block = mesh.block_of(cell);
    BlockSurvey& survey = surveys[mesh.slot_of(cell)];
    const SpaceTime centre = mesh.centre(cell, t);
    const int all_axes = mesh.family_size() - 1;

    const Variation c = vary_in(reaction, cell, centre, all_axes);
    double respond = 0;
    double stiffness = 0;
    Variation k;
    for (int axis = 0; axis < mesh.dimensions(); ++axis) {
      if (axis == 0 || !isotropic) k = vary_in(diffusion[axis], cell, centre, all_axes);
      const double h = mesh.spacing(axis, block.level);
      respond = std::max(respond, response(k.centre, c.centre, h));
      stiffness = std::max(stiffness, k.centre / (h * h));
      raise_shared(survey.per_difference, std::max(k.roughness / 2, k.range / 12) / k.highest);
      for (const bool upper : {false, true})
        raise_shared(survey.unresolved, unresolved_on_wall(cell, {axis, upper}, k.centre, c.centre));
    }
    raise_shared(survey.per_value, c.roughness * respond);

    const Variation f = vary_in(source, cell, centre, all_axes);
    raise_shared(survey.unresolved, f.roughness * respond);
    // Where diffusion rules, u'' is f/k; where decay or time does, it is f''/c.
    const double decay = std::max(c.centre, 0.0) + regrid_rate;
    const double by_diffusion = std::fabs(f.centre) / stiffness;
    raise_shared(survey.predicted,
                 (decay > 0 ? std::min(by_diffusion, f.curvature / decay) : by_diffusion) / 12);

    raise_shared(survey.unresolved, vary_in(start, cell, centre, all_axes).roughness);
    // With diagonals on every level, a place that a parent has sampled is sampled by its children too.
    if (vary_in(where, cell, centre, all_axes, deepest_level).highest > 0) store_shared(survey.forced, 1);
  }

  GS_HD Variation vary_in(const BlockField& field, Index cell, const SpaceTime& point, int axes,
                          Index diagonals_to_level = 1) const {
    if (!field.is_formula()) {
      const double value = field(mesh, cell, point);
      return {value, value};
    }
    const Index level = mesh.block_of(cell).level;
    return vary(field.formula, point, {mesh.spacing(0, level), mesh.spacing(1, level), mesh.spacing(2, level)},
                axes, level <= diagonals_to_level);
  }

  GS_HD double unresolved_on_wall(Index cell, Side side, double k, double c) const {
    if (mesh.across(cell, side) != Across::wall) return 0;
    const int tangents = (mesh.family_size() - 1) ^ 1 << side.axis;
    const Variation value =
        vary_in(wall_values[side.number()], cell, mesh.wall_centre(cell, side, t), tangents);
    return value.roughness * wall_response(side, k, c, mesh.block_of(cell).level);
  }
};

/// It has an item for each slot.
struct ClearSurveys {
  static constexpr const char* name = "clear surveys";
  const Block* blocks;
  Index surveyed_generation;
  BlockSurvey* surveys;

  GS_HD void operator()(const Cell& slot) const {
    const Block& block = blocks[slot.index];
    if (block.is_free() || block.generation > surveyed_generation) surveys[slot.index] = {};
  }
};

}  // namespace graphsolve
