#pragma once

#include <cmath>

#include "graphs/core/accumulators.hpp"

namespace graphsolve {

/// Whether terms sum to zero, to a small share of their absolute sum.
template <class S = Sum>
struct Balance {
  S sum, absolute_sum;

  GS_HD void add(double value) {
    sum.add(value);
    absolute_sum.add(std::fabs(value));
  }
  GS_HD void merge(const Balance& other) {
    sum.merge(other.sum);
    absolute_sum.merge(other.absolute_sum);
  }
  GS_HD bool cancels(double share = 1e-13) const {
    return std::fabs(sum.value()) <= share * absolute_sum.value();
  }
};

}  // namespace graphsolve
