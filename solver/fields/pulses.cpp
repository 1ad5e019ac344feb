#include "solver/fields/pulses.hpp"

#include <fmt/format.h>

#include "solver/fields/interval.hpp"

namespace graphsolve {
namespace {

/// A formula's bounds over a whole grid.
struct Course {
  FormulaCode formula;
  const Grid& grid;

  Interval during(const Interval& times) const {
    Box box{Interval(0), Interval(0), Interval(0), times};
    for (int axis = 0; axis < grid.dimensions; ++axis)
      box.at(axis) = {grid.lower.at(axis), grid.upper.at(axis)};
    return bound(formula, box);
  }

  /// A time at which the bound leaves `usual`. Bounds over a span of time only say where to look.
  std::optional<double> leaves(const Interval& usual, const Interval& times) const {
    constexpr int most_looks = 100;
    std::vector spans{times};
    for (int look = 0; look < most_looks && !spans.empty(); ++look) {
      const Interval span = spans.back();
      spans.pop_back();
      if (!(usual.excess_of(during(span)) > 0)) continue;
      const double t = span.middle();
      if (usual.excess_of(during(Interval(t))) > 0) return t;
      if (t > span.low && t < span.high) spans.insert(spans.end(), {{t, span.high}, {span.low, t}});
    }
    return std::nullopt;
  }
};

std::optional<double> find_missed_pulse(const Course& course, const TimeInterval& time) {
  // Reading a configuration must stay quick.
  constexpr int most_steps = 100'000;
  double t = time.start;
  Interval before = course.during(Interval(t));
  for (int step = 0; step < most_steps && t < time.end; ++step) {
    const double next = std::min(t + time.step.formula.at_time(t), time.end);
    if (!(next > t)) break;
    const Interval after = course.during(Interval(next));
    const Interval felt = before.joined(after);
    if (const auto found = course.leaves(felt.widened(intervals::sizes(felt).high), {t, next})) return found;
    t = next;
    before = after;
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> warn_of_missed_pulses(const GridProblem& problem, const TimeInterval& time) {
  std::vector fields{&problem.source, &problem.reaction};
  for (const Side side : problem.walls()) fields.push_back(&problem.boundary.at(side.number()).value);
  std::vector<std::string> warnings;
  for (const Field* field : fields) {
    if (!field->varies_in_time()) continue;
    if (const auto t = find_missed_pulse({field->formula.on_host(), problem.grid}, time)) {
      warnings.push_back(
          fmt::format("{}: has a pulse near t = {:.6g} that falls between two time steps, and is "
                      "lost; shorten time.step there",
                      field->origin, *t));
    }
  }
  return warnings;
}

}  // namespace graphsolve
