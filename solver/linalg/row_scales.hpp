#pragma once

#include "graphs/core/accumulators.hpp"

namespace graphsolve {

/// The range of the absolute sums of an operator's rows, each times the root of its weight, as the residual's
/// norm takes them. It lives in device memory.
struct RowScales {
  double smallest = 0;
  double largest = 0;
};

/// The range of some positive values. Zeros are left out.
struct ScaleRange {
  Maximum largest, largest_negated;

  GS_HD void add(double size) {
    if (size == 0) return;
    largest.add(size);
    largest_negated.add(-size);
  }
  GS_HD void merge(const ScaleRange& other) {
    largest.merge(other.largest);
    largest_negated.merge(other.largest_negated);
  }
  GS_HD RowScales value() const {
    return largest.value() > 0 ? RowScales{-largest_negated.value(), largest.value()} : RowScales{};
  }
};

}  // namespace graphsolve
