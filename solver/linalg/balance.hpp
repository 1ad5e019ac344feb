#pragma once

#include <cmath>

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// Whether terms sum to zero, to 1e-13 of their absolute sum.
struct Balance {
  double sum = 0;
  double absolute_sum = 0;

  GS_HD void add(double value) {
    sum += value;
    absolute_sum += std::fabs(value);
  }
  GS_HD void merge(const Balance& other) {
    sum += other.sum;
    absolute_sum += other.absolute_sum;
  }
  GS_HD bool cancels() const { return std::fabs(sum) <= 1e-13 * absolute_sum; }
};

}  // namespace graphsolve
