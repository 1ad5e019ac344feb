#pragma once

#include <algorithm>
#include <cmath>

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// The result is within a factor of two of `size`, and has a reciprocal. Scaling by it changes no digits. It is
/// 1 for a size that is zero or not finite.
GS_HD double power_of_two_near(double size) {
  if (size == 0 || !std::isfinite(size)) return 1;
  return std::ldexp(1.0, std::clamp(std::ilogb(size), -1022, 1022));
}

}  // namespace graphsolve
