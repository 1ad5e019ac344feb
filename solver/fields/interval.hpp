#pragma once

#include <algorithm>
#include <limits>
#include <numbers>

#include "solver/fields/formula_code.hpp"

// Interval arithmetic for formulas. A bound holds every value that the formula takes in a box, up to rounding.
// It is wider than their range where a variable appears more than once.
namespace graphsolve {

struct Interval {
  double low, high;

  Interval() = default;
  GS_HD explicit Interval(double value) : low(value), high(value) {}
  GS_HD Interval(double one, double other) : low(other < one ? other : one), high(other < one ? one : other) {}

  GS_HD static Interval everything() {
    return {-std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
  }

  GS_HD double width() const { return high - low; }
  GS_HD double middle() const { return low + width() / 2; }
  GS_HD bool is_finite() const { return std::isfinite(width()); }
  GS_HD bool holds(double value) const { return low <= value && value <= high; }
  GS_HD Interval joined(const Interval& other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
  GS_HD Interval widened(double margin) const { return {low - margin, high + margin}; }
  /// How far the other one reaches beyond this; not positive if it lies within.
  GS_HD double excess_of(const Interval& other) const { return std::max(low - other.low, other.high - high); }
};

/// The ranges of x, y, z and t.
using IntervalBox = std::array<Interval, 4>;

namespace intervals {

GS_HD Interval sizes(const Interval& a) {
  const Interval ends{std::fabs(a.low), std::fabs(a.high)};
  return a.holds(0) ? Interval{0, ends.high} : ends;
}
GS_HD Interval clipped(const Interval& a, double low, double high) {
  return {std::clamp(a.low, low, high), std::clamp(a.high, low, high)};
}
GS_HD Interval not_negative(const Interval& a) { return {std::max(a.low, 0.0), std::max(a.high, 0.0)}; }

GS_HD Interval truth(bool is_certain, bool is_possible) {
  return {is_certain ? 1.0 : 0.0, is_possible ? 1.0 : 0.0};
}
GS_HD Interval truth_of(const Interval& a) { return truth(!a.holds(0), a.low != 0 || a.high != 0); }
GS_HD Interval denied(const Interval& a) { return {1 - a.high, 1 - a.low}; }
GS_HD Interval choice(const Interval& condition, const Interval& if_so, const Interval& if_not) {
  if (condition.width() != 0) return if_so.joined(if_not);
  return condition.low != 0 ? if_so : if_not;
}
GS_HD Interval equality(const Interval& a, const Interval& b) {
  const bool meet = a.low <= b.high && b.low <= a.high;
  return truth(meet && a.width() == 0 && b.width() == 0, meet);
}

/// Calls are not inlined here, because each would copy the whole of `apply_operation`.
GS_HD_CALLED double value_of(Operation operation, double a, double b = 0) {
  return apply_operation(operation, a, b, 0);
}

/// The function must only rise, or only fall.
GS_HD Interval at_ends(Operation operation, const Interval& a) {
  return {value_of(operation, a.low), value_of(operation, a.high)};
}
/// The function must only rise, or only fall, in each operand by itself.
GS_HD Interval at_corners(Operation operation, const Interval& a, const Interval& b) {
  const Interval one{value_of(operation, a.low, b.low), value_of(operation, a.low, b.high)};
  const Interval other{value_of(operation, a.high, b.low), value_of(operation, a.high, b.high)};
  return one.is_finite() && other.is_finite() ? one.joined(other) : Interval::everything();
}

/// Whether the interval holds `phase` plus a multiple of `period`.
GS_HD bool meets(const Interval& a, double phase, double period) {
  return std::ceil((a.low - phase) / period) <= (a.high - phase) / period;
}
GS_HD Interval wave(Operation operation, const Interval& a, double crest) {
  constexpr double pi = std::numbers::pi;
  const Interval ends = at_ends(operation, a);
  return {meets(a, crest + pi, 2 * pi) ? -1 : ends.low, meets(a, crest, 2 * pi) ? 1 : ends.high};
}

GS_HD Interval product(const Interval& a, const Interval& b) {
  if (!a.is_finite() || !b.is_finite()) return Interval::everything();
  return Interval{a.low * b.low, a.low * b.high}.joined({a.high * b.low, a.high * b.high});
}

GS_HD Interval power(const Interval& a, const Interval& b) {
  const bool is_whole = b.width() == 0 && std::floor(b.low) == b.low;
  if (!is_whole) return at_corners(Operation::power, not_negative(a), b);
  if (b.low < 0 && a.holds(0)) return Interval::everything();
  return at_corners(Operation::power, std::floor(b.low / 2) == b.low / 2 ? sizes(a) : a, b);
}

}  // namespace intervals

GS_HD Interval apply_operation(Operation operation, const Interval& a, const Interval& b, const Interval& c) {
  using namespace intervals;
  constexpr double pi = std::numbers::pi;
  switch (operation) {
      // clang-format off
    case Operation::negate: return {-a.high, -a.low};
    case Operation::logical_not: return denied(truth_of(a));
    case Operation::sin: return wave(operation, a, pi / 2);
    case Operation::cos: return wave(operation, a, 0);
    case Operation::tan: return meets(a, pi / 2, pi) ? Interval::everything() : at_ends(operation, a);
    case Operation::asin: case Operation::acos: return at_ends(operation, clipped(a, -1, 1));
    case Operation::log: case Operation::sqrt: return at_ends(operation, not_negative(a));
    case Operation::cosh: return at_ends(operation, sizes(a));
    case Operation::abs: return sizes(a);
    case Operation::square: return product(sizes(a), sizes(a));
    case Operation::add: return {a.low + b.low, a.high + b.high};
    case Operation::subtract: return {a.low - b.high, a.high - b.low};
    case Operation::multiply: return product(a, b);
    case Operation::divide: return b.holds(0) ? Interval::everything() : product(a, {1 / b.low, 1 / b.high});
    case Operation::power: return power(a, b);
    case Operation::less: return truth(a.high < b.low, a.low < b.high);
    case Operation::less_equal: return truth(a.high <= b.low, a.low <= b.high);
    case Operation::greater: return truth(a.low > b.high, a.high > b.low);
    case Operation::greater_equal: return truth(a.low >= b.high, a.high >= b.low);
    case Operation::equal: return equality(a, b);
    case Operation::not_equal: return denied(equality(a, b));
    case Operation::logical_and: return product(truth_of(a), truth_of(b));
    case Operation::logical_or: return denied(product(denied(truth_of(a)), denied(truth_of(b))));
    case Operation::atan2: return a.holds(0) && b.low <= 0 ? Interval{-pi, pi} : at_corners(operation, a, b);
    case Operation::min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Operation::max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Operation::hypot: return {value_of(operation, sizes(a).low, sizes(b).low),
                                   value_of(operation, sizes(a).high, sizes(b).high)};
    case Operation::choose: return choice(truth_of(a), b, c);
    default: return at_ends(operation, a);
      // clang-format on
  }
}

GS_HD_CALLED Interval bound(FormulaCode formula, const IntervalBox& box) { return formula.run(box); }

}  // namespace graphsolve
