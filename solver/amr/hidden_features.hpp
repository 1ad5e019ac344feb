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
  /// For a positive field: the factor, less 1.
  ratio,
  /// 1 if it is positive.
  sign,
};

struct SeenValues {
  Excess measure;
  Interval at_centres;

  /// A smooth field stays within their range of them, also at its peak. There its bounds are wide for that
  /// range, so a hundredth of its size is allowed too.
  GS_HD double excess_of(const Interval& values) const {
    if (measure == Excess::sign) return at_centres.high <= 0 && values.high > 0 ? 1 : 0;
    if (measure == Excess::difference)
      return at_centres.widened(at_centres.width() + intervals::sizes(at_centres).high / 100).excess_of(values);
    const double margin = std::sqrt(at_centres.high / at_centres.low);
    return std::max(at_centres.low / values.low, values.high / at_centres.high) / margin - 1;
  }
};

/// One of the boxes that come from halving a cell along some axes in turn.
struct CellPart {
  std::array<int, 3> axes{};
  int axis_count = 0;
  int depth = 0;
  std::array<Count, 3> at{};

  GS_HD int halvings(int n) const { return (depth + axis_count - 1 - n) / axis_count; }
  /// Of its longest edge in the cell's. A layer through it takes about that share of the cell.
  GS_HD double share() const { return std::ldexp(1.0, -halvings(axis_count - 1)); }

  /// Just short of its faces, because a condition that changes on one holds nowhere inside.
  GS_HD Box within(Box cell) const {
    for (int n = 0; n < axis_count; ++n) {
      Interval& range = cell[axes[n]];
      const double width = std::ldexp(range.width(), -halvings(n));
      const double low = range.low + static_cast<double>(at[n]) * width;
      range = Interval{low, low + width}.widened(-1e-6 * width);
    }
    return cell;
  }

  GS_HD void halve() { at[depth++ % axis_count] *= 2; }
  /// Depth first. False after the last.
  GS_HD bool move_on() {
    while (depth > 0 && at[(depth - 1) % axis_count] % 2 != 0) at[--depth % axis_count] /= 2;
    if (depth > 0) ++at[(depth - 1) % axis_count];
    return depth > 0;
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

  GS_HD Box box(double half_widths) const {
    Box all{Interval(centre[0]), Interval(centre[1]), Interval(centre[2]), Interval(centre[3])};
    for (int axis = 0; axis < 3; ++axis) {
      if ((axes >> axis & 1) != 0) all[axis] = all[axis].widened(half_widths * mesh.spacing(axis, level) / 2);
    }
    return all;
  }

  /// Joins the values at the centres across the cell's faces, or across its edges and corners.
  GS_HD void look_around(bool diagonally, Interval& seen) const {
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
      if (const double value = evaluate(formula, point); std::isfinite(value))
        seen = seen.joined(Interval(value));
    }
  }
  GS_HD bool move(double& coordinate, int axis, int cells) const {
    const Interval domain{mesh.root.lower[axis], mesh.root.upper[axis]};
    coordinate += cells * mesh.spacing(axis, level);
    if (domain.holds(coordinate)) return true;
    coordinate -= cells * domain.width();
    return mesh.periodic[axis];
  }

  /// If bounds stay wide even in tiny parts, and no sample bears them out, it cannot tell. It then answers
  /// twice `least`, which asks for finer cells.
  GS_HD double bisect(const SeenValues& seen, double least) const {
    constexpr int most_looks = 256;
    constexpr int most_halvings = 30;
    CellPart part;
    for (int axis = 0; axis < 3; ++axis) {
      if ((axes >> axis & 1) != 0) part.axes[part.axis_count++] = axis;
    }
    const Box cell = box(1);
    double found = 0;
    bool stays_wide = false;
    for (int look = 0; look < most_looks; ++look) {
      const Box here = part.within(cell);
      const double most = part.share() * seen.excess_of(bound(formula, here));
      if (most > least) {
        stays_wide = stays_wide || part.share() < 1.0 / 256;
        const double value =
            evaluate(formula, {here[0].middle(), here[1].middle(), here[2].middle(), centre[3]});
        const double strength = part.share() * seen.excess_of(Interval(value));
        if (strength > least) least = 2 * (found = strength);
      }
      if (most > least && part.halvings(0) < most_halvings) {
        part.halve();
      } else if (!part.move_on()) {
        return found;
      }
    }
    return found == 0 && stays_wide ? 2 * least : found;
  }
};

/// The strength of a feature that the centres do not see: its excess times its share of the cell. Zero if there
/// is none above `least`. `value` is that at the centre.
GS_HD_CALLED double find_hidden(HiddenSearch search, double value, Excess measure, double least) {
  search.axes &= search.formula.variables();
  if (search.axes == 0) return 0;
  // Beside a pole there is always more to find, so such cells are left to the samples.
  const Interval all = bound(search.formula, search.box(1 + 1e-6));
  if (!all.is_finite() || (measure == Excess::ratio && all.low <= 0)) return 0;
  SeenValues seen{measure, Interval(value)};
  for (const bool diagonally : {false, true}) {
    if (!(seen.excess_of(all) > least)) return 0;
    search.look_around(diagonally, seen.at_centres);
  }
  return seen.excess_of(all) > least ? search.bisect(seen, least) : 0;
}

}  // namespace graphsolve
