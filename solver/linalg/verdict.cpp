#include "solver/linalg/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace graphsolve {

std::string describe(const Fault& fault) {
  switch (fault.kind) {
    case Fault::Kind::cell_not_finite:
    case Fault::Kind::cell_not_positive:
      return fmt::format("{}: is {} in cell ({}), counting from 0; it must be {}", fault.subject,
                         std::isnan(fault.value) ? "not a number" : fmt::format("{:.6g}", fault.value),
                         fmt::join(fault.at.begin(), fault.at.begin() + fault.dimensions, ", "),
                         fault.kind == Fault::Kind::cell_not_positive ? "positive and finite" : "finite");
    case Fault::Kind::entry_not_finite:
      return fmt::format("row {} has the value {} in column {}; values must be finite", fault.at[0],
                         fault.value, fault.at[1]);
    case Fault::Kind::zero_diagonal:
      return fmt::format("{} divides by the diagonal, which is zero in row {} (counting from 1)", fault.subject,
                         fault.at[0] + 1);
    case Fault::Kind::none:
      break;
  }
  return "the matrix has a value that is not allowed";
}

}  // namespace graphsolve
