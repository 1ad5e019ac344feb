#pragma once

#include <cmath>
#include <limits>

#include "graphs/core/reproducible_sum.hpp"

// An accumulator starts empty, takes values, and merges with another. Each executor merges in a fixed order of
// its own. An accumulator with sums is either a template over their type, which then holds nothing else,
// or uses ReproducibleSum.
namespace graphsolve {

struct Sum {
  double total = 0;

  GS_HD void add(double value) { total += value; }
  GS_HD void add_product(double a, double b) { total = std::fma(a, b, total); }
  template <std::size_t N>
  GS_HD static void add_products(Sum* sums, double factor, const double* values) {
    GS_UNROLL
    for (std::size_t n = 0; n < N; ++n) sums[n].add_product(factor, values[n]);
  }
  GS_HD void merge(const Sum& other) { total += other.total; }
  GS_HD double value() const { return total; }
};

struct Tally {
  Count total = 0;

  GS_HD void add(Count count) { total += count; }
  GS_HD void merge(const Tally& other) { total += other.total; }
  GS_HD Count value() const { return total; }
};

/// The 2-norm of values of any magnitude. Tiny and huge ones are scaled into sums of their own, so that
/// their squares neither vanish nor overflow.
template <class S = Sum>
struct Norm {
  static constexpr double small_limit = 0x1p-480;
  static constexpr double large_limit = 0x1p480;
  static constexpr double shift = 0x1p560;

  S small, medium, large;

  GS_HD void add(double value) {
    const double size = std::fabs(value);
    if (size > large_limit) {
      large.add_product(size / shift, size / shift);
    } else if (size < small_limit) {
      small.add_product(size * shift, size * shift);
    } else {
      medium.add_product(size, size);
    }
  }
  GS_HD void merge(const Norm& other) {
    small.merge(other.small);
    medium.merge(other.medium);
    large.merge(other.large);
  }
  GS_HD double value() const {
    if (large.value() != 0) return std::sqrt(large.value() + medium.value() / shift / shift) * shift;
    if (medium.value() != 0) return std::sqrt(medium.value() + small.value() / shift / shift);
    return std::sqrt(small.value()) / shift;
  }
};

/// NaN wins, so that it cannot hide.
struct Maximum {
  double largest = -std::numeric_limits<double>::infinity();

  GS_HD void add(double value) {
    if (value > largest || std::isnan(value)) largest = value;
  }
  GS_HD void merge(const Maximum& other) { add(other.largest); }
  GS_HD double value() const { return largest; }
};

/// The lowest index at which something was found, and the value there.
struct FirstFound {
  static constexpr Count none = std::numeric_limits<Count>::max();

  Count index = none;
  double value = 0;

  GS_HD void merge(const FirstFound& other) {
    if (other.index < index) *this = other;
  }
  GS_HD bool found() const { return index != none; }
};

}  // namespace graphsolve
