#include "solver/fields/pulses.hpp"

#include <fmt/format.h>

#include <span>

#include "solver/fields/interval.hpp"

namespace graphsolve {
namespace {

/// A formula's bounds over a whole grid.
struct Course {
  FormulaCode formula;
  const Grid& grid;

  Interval during(const Interval& times) const {
    IntervalBox box{Interval(0), Interval(0), Interval(0), times};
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

/// Lists the formula's largest parts that depend on t alone, and then the whole. Bounds over the whole grid
/// would let a steady source elsewhere hide a pulse in those.
std::vector<FormulaCode> parts_to_search(const FormulaCode& whole) {
  constexpr int only_t = 1 << 3;
  std::vector<FormulaCode> parts;
  struct Operand {
    FormulaCode code;
    int variables;
  };
  std::vector<Operand> stack;
  for (Index n = 0; n < whole.length; ++n) {
    const Instruction& now = whole.instructions[n];
    const auto operands =
        std::span(stack).last(operand_count(now.operation) - (now.holds_last_operand ? 1 : 0));
    const Instruction* first = operands.empty() ? &now : operands.front().code.instructions;
    Operand joined{{first, static_cast<Index>(&now - first) + 1}, FormulaCode{&now, 1}.variables()};
    for (const Operand& operand : operands) joined.variables |= operand.variables;
    for (const Operand& operand : operands) {
      if (operand.variables == only_t && joined.variables != only_t) parts.push_back(operand.code);
    }
    stack.resize(stack.size() - operands.size());
    stack.push_back(joined);
  }
  parts.push_back(whole);
  return parts;
}

/// `length` is that of the whole formula.
std::optional<double> find_missed_pulse(const Course& course, const TimeInterval& time, Index length) {
  // Reading a configuration must stay quick.
  const Index most_steps = std::min(100'000, 10'000'000 / length);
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
    for (const FormulaCode& part : parts_to_search(field->formula.on_host())) {
      const std::optional<double> t =
          find_missed_pulse({part, problem.grid}, time, field->formula.on_host().length);
      if (!t) continue;
      warnings.push_back(
          fmt::format("{}: has a pulse near t = {:.6g} that falls between two time steps, and is "
                      "lost; shorten time.step there",
                      field->origin, *t));
      break;
    }
  }
  return warnings;
}

}  // namespace graphsolve
