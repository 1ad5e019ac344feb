#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "graphs/core/portable.hpp"
#include "solver/operators/grid/grid.hpp"

// Compiled formulas: postfix code for a small stack machine that runs on the host and on the device.
namespace graphsolve {

inline constexpr int formula_stack_size = 32;

/// `operand_count` relies on this order: operations with no operand, then with one, two and three.
enum class Operation {
  // clang-format off
  constant, x, y, z, t,
  negate, logical_not, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, exp, log, sqrt, abs, floor, erf, square,
  add, subtract, multiply, divide, power, less, less_equal, greater, greater_equal, equal, not_equal,
  logical_and, logical_or, atan2, min, max, hypot,
  choose,
  // clang-format on
};

GS_HD constexpr int operand_count(Operation operation) {
  if (operation < Operation::negate) return 0;
  if (operation < Operation::add) return 1;
  return operation < Operation::choose ? 2 : 3;
}

struct alignas(16) Instruction {
  Operation operation = Operation::constant;
  /// The operand that was computed first. The others follow in their order.
  std::uint8_t leading = 0;
  /// Of two operands, the one that would be computed last is `constant`. That saves it a step of its own.
  bool holds_last_operand = false;
  double constant = 0;

  bool operator==(const Instruction&) const = default;
};

GS_HD double apply_operation(Operation operation, double a, double b, double c) {
  const auto truth = [](bool value) { return value ? 1.0 : 0.0; };
  switch (operation) {
      // clang-format off
    case Operation::negate: return -a;
    case Operation::logical_not: return truth(a == 0);
    case Operation::sin: return std::sin(a);
    case Operation::cos: return std::cos(a);
    case Operation::tan: return std::tan(a);
    case Operation::asin: return std::asin(a);
    case Operation::acos: return std::acos(a);
    case Operation::atan: return std::atan(a);
    case Operation::sinh: return std::sinh(a);
    case Operation::cosh: return std::cosh(a);
    case Operation::tanh: return std::tanh(a);
    case Operation::exp: return std::exp(a);
    case Operation::log: return std::log(a);
    case Operation::sqrt: return std::sqrt(a);
    case Operation::abs: return std::fabs(a);
    case Operation::floor: return std::floor(a);
    case Operation::erf: return std::erf(a);
    case Operation::square: return a * a;
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::power: return std::pow(a, b);
    case Operation::less: return truth(a < b);
    case Operation::less_equal: return truth(a <= b);
    case Operation::greater: return truth(a > b);
    case Operation::greater_equal: return truth(a >= b);
    case Operation::equal: return truth(a == b);
    case Operation::not_equal: return truth(a != b);
    case Operation::logical_and: return truth(a != 0 && b != 0);
    case Operation::logical_or: return truth(a != 0 || b != 0);
    case Operation::atan2: return std::atan2(a, b);
    // Unlike fmin and fmax these pass a NaN on, so that it is reported.
    case Operation::min: return a < b || std::isnan(a) ? a : b;
    case Operation::max: return a > b || std::isnan(a) ? a : b;
    case Operation::hypot: return std::hypot(a, b);
    case Operation::choose: return a != 0 ? b : c;
    default: return a;
      // clang-format on
  }
}

/// The operands come as they were computed.
template <class Value>
GS_HD Value apply_in_order(const Instruction& now, Value first, Value second, Value last) {
  const Value b = now.leading == 2 ? last : second;
  return apply_operation(now.operation, now.leading == 0 ? first : second, now.leading == 1 ? first : b,
                         now.leading == 2 ? first : last);
}

struct FormulaCode {
  const Instruction* instructions = nullptr;
  Index length = 0;

  GS_HD double operator()(const SpaceTime& point) const { return run(point); }

  /// `Value` is a number, or any type that has an `apply_operation`.
  template <class Value>
  GS_HD Value run(const std::array<Value, 4>& point) const {
    // The top of the stack has a variable of its own, which stays in a register on the device.
    std::array<Value, formula_stack_size> below;
    int depth = 0;
    Value top{};
    for (Index n = 0; n < length; ++n) {
      const Instruction now = instructions[n];
      const int operands = operand_count(now.operation);
      if (operands == 0) {
        below[depth++] = top;
        const int variable = static_cast<int>(now.operation) - static_cast<int>(Operation::x);
        top = now.operation == Operation::constant ? Value(now.constant) : point[variable];
      } else {
        const int stacked = now.holds_last_operand ? operands - 1 : operands;
        depth -= stacked - 1;
        const Value last = now.holds_last_operand ? Value(now.constant) : top;
        // NOLINTBEGIN(clang-analyzer-core.*): the compiler has checked the stack's depth.
        const Value first = stacked > 1 ? below[depth] : top;
        const Value second = operands > 2 ? below[depth + 1] : last;
        // NOLINTEND(clang-analyzer-core.*)
        top = apply_in_order(now, first, second, last);
      }
    }
    return top;
  }

  /// Has a bit for each of x, y, z and t that the code uses.
  GS_HD int variables() const {
    int used = 0;
    for (Index n = 0; n < length; ++n) {
      const Operation operation = instructions[n].operation;
      if (operation != Operation::constant && operand_count(operation) == 0)
        used |= 1 << (static_cast<int>(operation) - static_cast<int>(Operation::x));
    }
    return used;
  }
};

}  // namespace graphsolve
