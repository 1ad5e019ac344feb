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

/// Interpolates log₂ between the powers of two. The true logarithm's last bit would depend on the maths
/// library.
GS_HD double rough_log2(double size) {
  int exponent = 0;
  const double mantissa = std::frexp(size, &exponent);
  return exponent + 2 * mantissa - 2;
}

}  // namespace graphsolve
