#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "solver/fields/formula_code.hpp"

namespace graphsolve {

using Parameters = std::map<std::string, double, std::less<>>;

/// A function of x, y, z and t.
class Formula {
 public:
  Formula(double constant = 0) : code_{{.constant = constant}} {}

  /// Parameters become constants. Throws InputError with the column of a mistake.
  static Formula compile(std::string_view text, const Parameters& parameters = {});

  /// Whether formulas already use this name for something.
  static bool is_reserved(std::string_view name);

  FormulaCode on_host() const { return {code_.data(), static_cast<Index>(code_.size())}; }
  double operator()(const SpaceTime& point) const { return on_host()(point); }
  double at_time(double t) const { return (*this)({0, 0, 0, t}); }

  bool uses(Operation variable) const;
  bool varies_along(int axis) const {
    return uses(std::array{Operation::x, Operation::y, Operation::z}.at(axis));
  }
  bool varies_in_space() const { return uses(Operation::x) || uses(Operation::y) || uses(Operation::z); }
  bool varies_in_time() const { return uses(Operation::t); }
  const std::vector<Instruction>& code() const { return code_; }

 private:
  std::vector<Instruction> code_;
};

}  // namespace graphsolve
