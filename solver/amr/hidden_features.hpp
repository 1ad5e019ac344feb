#pragma once

#include "solver/amr/block_field.hpp"
#include "solver/fields/interval.hpp"

// A thin layer, a spike or a wave as short as the cells can fall between any fixed samples. Bounds of the
// formula show where it may leave the values that the cell centres around see, and bisection then finds such a
// place.
namespace graphsolve {

/// How a value that the centres do not see is measured.
enum class Excess {
  difference,
  /// The excess of a positive field is the factor, less 1.
  ratio,
  /// The excess is 1 if the value is positive and no centre is.
  sign,
};

struct SeenValues {
  Excess measure;
  Interval at_centres;

  /// A smooth field stays within their range of them, also at its peak. There its bounds are wide for that
  /// range, so a hundredth of its size is allowed too.
  GS_HD double excess_of(const Interval& values) const {
    if (measure == Excess::sign) return at_centres.high <= 0 && values.high > 0 ? 1 : 0;
    if (!values.is_finite() || (measure == Excess::ratio && values.low <= 0))
      return std::numeric_limits<double>::infinity();
    if (measure == Excess::difference)
      return at_centres.widened(at_centres.width() + intervals::sizes(at_centres).high / 100).excess_of(values);
    const double margin = std::sqrt(at_centres.high / at_centres.low);
    return std::max(at_centres.low / values.low, values.high / at_centres.high) / margin - 1;
  }
  /// Whether an excess is less than the field's own size.
  GS_HD bool is_modest(double excess) const {
    return excess < (measure == Excess::difference ? intervals::sizes(at_centres).high : 1);
  }
};

/// A formula in one cell, or on one of its faces.
struct HiddenSearch {
  FormulaCode formula;
  const BlockMesh& mesh;
  Index level;
  SpaceTime centre;
  /// A bit for each axis along which the formula varies there.
  int axes;

  GS_HD IntervalBox box() const {
    IntervalBox all{Interval(centre[0]), Interval(centre[1]), Interval(centre[2]), Interval(centre[3])};
    for (int axis = 0; axis < 3; ++axis) {
      if ((axes >> axis & 1) != 0) all[axis] = all[axis].widened(mesh.spacing(axis, level) / 2);
    }
    return all;
  }

  /// Joins the values at the centres across the cell's faces, or across its edges and corners, until they
  /// account for `values`.
  GS_HD void look_around(bool diagonally, const Interval& values, double least, SeenValues& seen) const {
    for (int neighbour = 0; neighbour < 27; ++neighbour) {
      SpaceTime point = centre;
      int moves = 0;
      bool exists = true;
      for (int axis = 0, rest = neighbour; axis < 3; ++axis, rest /= 3) {
        if (rest % 3 == 1) continue;
        ++moves;
        exists = exists && (axes >> axis & 1) != 0 && move(point[axis], axis, rest % 3 - 1);
      }
      if (!exists || moves == 0 || (moves > 1) != diagonally) continue;
      if (!(seen.excess_of(values) > least)) return;
      if (const double value = evaluate(formula, point); std::isfinite(value))
        seen.at_centres = seen.at_centres.joined(Interval(value));
    }
  }
  GS_HD bool move(double& coordinate, int axis, int cells) const {
    const Interval domain{mesh.root.lower[axis], mesh.root.upper[axis]};
    coordinate += cells * mesh.spacing(axis, level);
    if (domain.holds(coordinate)) return true;
    coordinate -= cells * domain.width();
    return mesh.periodic[axis];
  }

  /// Halves the box along each axis, and keeps the halves whose bounds leave the seen values further. Returns
  /// by how much.
  GS_HD double halve(IntervalBox& part, const SeenValues& seen) const {
    double widest = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if ((axes >> axis & 1) == 0) continue;
      const Interval whole = part[axis];
      const std::array halves{Interval{whole.low, whole.middle()}, Interval{whole.middle(), whole.high}};
      std::array<double, 2> excess{};
      for (int half = 0; half < 2; ++half) {
        part[axis] = halves[half];
        // A condition that changes on a face holds nowhere inside.
        excess[half] = seen.excess_of(bound(formula, grown(part, -hair)));
      }
      const int kept = excess[1] > excess[0] ? 1 : 0;
      part[axis] = halves[kept];
      widest = excess[kept];
    }
    return widest;
  }

  /// Samples the box's centre and two corners, one of which is in a layer whose edge the box has followed.
  GS_HD double sampled_excess(const IntervalBox& part, const SeenValues& seen) const {
    double most = 0;
    for (const double along : {0.01, 0.5, 0.99}) {
      SpaceTime point = centre;
      for (int axis = 0; axis < 3; ++axis) point[axis] = part[axis].low + along * part[axis].width();
      if (const double value = evaluate(formula, point); std::isfinite(value))
        most = std::max(most, seen.excess_of(Interval(value)));
    }
    return most;
  }

  /// Follows one path of halves, because a whole warp waits for it, and going back to the others makes a run up
  /// to three times as long. If bounds stay far too wide down to a tiny box, and no sample bears them out, it
  /// cannot tell. It then answers twice `least`, which asks for finer cells.
  GS_HD double bisect(const SeenValues& seen, double widest, double least) const {
    constexpr int most_halvings = 24;
    constexpr int halvings_to_tiny = 8;
    constexpr int halvings_to_settle = 16;
    IntervalBox part = box();
    double found = 0;
    double settled = 0;
    double latest = 0;
    bool is_in_doubt = false;
    double share = 1;
    const bool was_bounded = std::isfinite(widest);
    int halvings = 0;
    for (; halvings < most_halvings; ++halvings, share /= 2) {
      const double before = widest;
      widest = halve(part, seen);
      is_in_doubt = is_in_doubt ||
                    (!seen.is_modest(before / 2) && (halvings >= halvings_to_tiny || !std::isfinite(before)));
      // A real feature stays as strong in a smaller box. Bounds that are merely a little wide shrink with it.
      if (!(share * widest > least) || (seen.is_modest(widest) && widest < 0.7 * before)) break;
      latest = sampled_excess(part, seen);
      if (halvings < halvings_to_settle) settled = std::max(settled, latest);
      // A layer through the box takes about the same share of the cell as its edge does.
      if (share * latest > least) {
        found = share * latest;
        least = 2 * found;
      }
    }
    if (was_bounded || std::isfinite(seen.excess_of(bound(formula, grown(part, hair)))))
      return found == 0 && is_in_doubt ? 2 * least : found;
    // Sums of conditions can be unbounded too, but their samples settle. Beside a pole there is always more to
    // find, so such cells are left to the survey.
    return halvings == most_halvings && latest <= 1.2 * settled ? found : 0;
  }

  static constexpr double hair = 1e-6;
  GS_HD static IntervalBox grown(IntervalBox box, double share) {
    for (Interval& range : box) range = range.widened(share * range.width());
    return box;
  }
};

/// The strength of a feature that the centres do not see: its excess times its share of the cell. It is zero if
/// there is none above `least`.
GS_HD_CALLED double find_hidden(HiddenSearch search, Excess measure, double least) {
  const Interval all = bound(search.formula, HiddenSearch::grown(search.box(), HiddenSearch::hair));
  // No value within these bounds is far enough from another.
  if (measure == Excess::difference && all.width() <= least) return 0;
  SeenValues seen{measure, Interval(evaluate(search.formula, search.centre))};
  for (const bool diagonally : {false, true}) search.look_around(diagonally, all, least, seen);
  const double excess = seen.excess_of(all);
  return excess > least ? search.bisect(seen, excess, least) : 0;
}

}  // namespace graphsolve
