#pragma once

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// Whether constants are in the null space of an operator and of its transpose.
struct Singularity {
  bool is_possible = false;
  /// Where the answer depends on the values, this flag in device memory has it. Without one, `is_possible`
  /// decides.
  const Flag* flag = nullptr;

  GS_HD bool holds() const { return is_possible && (flag == nullptr || *flag != 0); }
};

}  // namespace graphsolve
