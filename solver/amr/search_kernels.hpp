#pragma once

#include "solver/amr/hidden_features.hpp"
#include "solver/amr/survey_kernels.hpp"

// What falls between the samples of a survey, in space and in time.
namespace graphsolve {

struct SearchBlocks : SurveyKernel {
  static constexpr const char* name = "search between the samples";
  /// `response` allows for errors of both signs, but a hidden feature may have one.
  static constexpr double one_sided = 8;
  /// The search passes over weaker features: per difference of u between cells, and per unit of u or of a
  /// cell's edge.
  static constexpr double least_per_difference = 1e-3;
  static constexpr double least_share = 1e-6;
  double tolerance;
  /// Only a mesh that is coarsened too needs to know what its covered blocks hide.
  bool takes_covered;

  GS_HD void operator()(const Cell& position) const {
    const Index cell = position.index;
    if (!is_due(cell) || (!takes_covered && mesh.block_of(cell).is_covered())) return;
    const Index level = mesh.block_of(cell).level;
    BlockSurvey& survey = surveys[mesh.slot_of(cell)];
    const SpaceTime centre = mesh.centre(cell, t);
    const HiddenSearch in_cell{{}, mesh, level, centre, mesh.family_size() - 1};

    const double c = reaction(mesh, cell, centre);
    double respond = 0;
    double k = 0;
    for (int axis = 0; axis < mesh.dimensions(); ++axis) {
      if (axis == 0 || !isotropic) {
        k = diffusion[axis](mesh, cell, centre);
        raise_shared(survey.per_difference,
                     hidden(diffusion[axis], in_cell, Excess::ratio, least_per_difference));
      }
      respond = std::max(respond, response(k, c, mesh.spacing(axis, level)));
      for (const bool upper : {false, true}) {
        const Side side{axis, upper};
        if (mesh.across(cell, side) != Across::wall) continue;
        const HiddenSearch on_wall{{}, mesh, level, mesh.wall_centre(cell, side, t), in_cell.axes ^ 1 << axis};
        raise_shared(survey.unresolved, hidden_error(wall_values[side.number()], on_wall,
                                                     wall_response(side, k, c, level), tolerance));
      }
    }
    raise_shared(survey.per_value, hidden_error(reaction, in_cell, respond, least_share));
    raise_shared(survey.unresolved, hidden_error(source, in_cell, respond, tolerance));
    raise_shared(survey.unresolved, hidden_error(start, in_cell, 1, tolerance));
    if (hidden(where, in_cell, Excess::sign, least_share) > 0) store_shared(survey.forced, 1);
  }

  GS_HD static double hidden(const BlockField& field, HiddenSearch search, Excess measure, double least) {
    search.formula = field.formula;
    search.axes &= field.variables;
    return search.axes != 0 ? find_hidden(search, measure, least) : 0;
  }
  /// `effect` is that of a unit error in the field.
  GS_HD static double hidden_error(const BlockField& field, const HiddenSearch& search, double effect,
                                   double least) {
    return one_sided * effect * hidden(field, search, Excess::difference, least / (one_sided * effect));
  }
};

/// Marks the blocks in which a formula at t leaves its bounds at two surveyed times around t. It has an item
/// for each slot.
struct PickChangedBlocks : ProblemData {
  static constexpr const char* name = "find pulses between surveys";
  Interval surveyed;
  BlockSurvey* surveys;

  GS_HD void operator()(const Cell& slot) const {
    const Block& block = mesh.blocks[slot.index];
    if (block.is_free()) return;
    const SpaceTime first = mesh.centre(mesh.cell_in(slot.index, 0), t);
    const SpaceTime last = mesh.centre(mesh.cell_in(slot.index, mesh.block_cells() - 1), t);
    IntervalBox box{Interval(0), Interval(0), Interval(0), Interval(t)};
    for (int axis = 0; axis < mesh.dimensions(); ++axis)
      box[axis] = Interval{first[axis], last[axis]}.widened(mesh.spacing(axis, block.level) / 2);
    bool changes = leaves_bounds(source, box) || leaves_bounds(reaction, box) || leaves_bounds(where, box);
    for (const BlockField& field : diffusion) changes = changes || leaves_bounds(field, box);
    for (const BlockField& field : wall_values) changes = changes || leaves_bounds(field, box);
    surveys[slot.index].has_changed = changes ? 1 : 0;
  }

  GS_HD bool leaves_bounds(const BlockField& field, IntervalBox box) const {
    constexpr int time_bit = 8;
    if ((field.variables & time_bit) == 0) return false;
    const auto at = [&](double time) {
      box[3] = Interval(time);
      return bound(field.formula, box);
    };
    const Interval known = at(surveyed.low).joined(at(surveyed.high));
    return known.widened(known.width() / 2).excess_of(at(t)) > 0;
  }
};

}  // namespace graphsolve
