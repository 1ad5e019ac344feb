#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// A sum whose bits do not depend on the order of its terms, of which there may be 2³².
///
/// The exponent range is cut into fixed bins of 32 bits, and each term is split without error into a whole
/// number for each bin. Whole numbers add exactly. Only the three bins from the largest term's downward are
/// kept, so a term loses at most 2⁻⁶⁴ of the largest. Any term that is not finite makes the sum NaN.
class ReproducibleSum {
 public:
  static constexpr Count most_terms = Count{1} << 32;

  GS_HD void add(double value) {
    make_room_for(value);
    deposit(value);
  }
  GS_HD void add_product(double a, double b) { add(a * b); }

  /// Adds factor·values[n] to sums[n]. With the branches out of the way first, the additions overlap.
  template <std::size_t N>
  GS_HD static void add_products(ReproducibleSum* sums, double factor, const double* values) {
    GS_UNROLL
    for (std::size_t n = 0; n < N; ++n) sums[n].make_room_for(factor * values[n]);
    GS_UNROLL
    for (std::size_t n = 0; n < N; ++n) sums[n].deposit(factor * values[n]);
  }

  GS_HD void merge(ReproducibleSum other) {
    if (other.top_ != top_) {
      raise_to(other.top_);
      other.raise_to(top_);
    }
    high_ += other.high_;
    middle_ += other.middle_;
    low_ += other.low_;
  }

  /// Merges the sums of threads that all call this together. `threads` has their `any`, `largest` and `total`.
  template <class Threads>
  GS_HD void merge_across(const Threads& threads) {
    if (!threads.any((high_ | middle_ | low_) != 0 || top_ != 0)) return;
    raise_to(threads.largest(top_));
    high_ = threads.total(high_);
    middle_ = threads.total(middle_);
    low_ = threads.total(low_);
  }

  GS_HD double value() const {
    if (top_ == bin_of_infinity) return std::numeric_limits<double>::quiet_NaN();
    // With the carries moved up, the lower parts convert exactly.
    constexpr std::int64_t mask = 0xffffffff;
    const auto low = static_cast<std::int64_t>(low_);
    const auto middle = static_cast<std::int64_t>(middle_) + (low >> bin_bits);
    const auto high = static_cast<double>(static_cast<std::int64_t>(high_) + (middle >> bin_bits));
    return (high + static_cast<double>(middle & mask) * 0x1p-32 + static_cast<double>(low & mask) * 0x1p-64) /
           scale();
  }

 private:
  static constexpr int bin_bits = 32;
  static constexpr int bin_of_infinity = 64;

  GS_HD void make_room_for(double value) {
    const auto exponent = static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 52U & 0x7ffU);
    raise_to((exponent + 1) / bin_bits);
  }

  GS_HD void deposit(double value) {
    double rest = value * scale();
    rest = take(rest, 0x1.8p52, high_);
    rest = take(rest, 0x1.8p20, middle_);
    take(rest, 0x1.8p-12, low_);
  }

  /// One over the top bin's unit. It leaves every term so far below 2³¹.
  GS_HD double scale() const {
    return std::bit_cast<double>(static_cast<std::uint64_t>(2046 - bin_bits * top_) << 52U);
  }

  /// Adding `shifter` rounds to a bin's unit, and leaves the count of units in the low bits.
  GS_HD static double take(double value, double shifter, std::uint64_t& bin) {
    const double shifted = value + shifter;
    bin += std::bit_cast<std::uint64_t>(shifted) - std::bit_cast<std::uint64_t>(shifter);
    return value - (shifted - shifter);
  }

  GS_HD void raise_to(int top) {
    const int steps = top - top_;
    if (steps <= 0) return;
    low_ = steps == 2 ? high_ : 0;
    if (steps == 1) low_ = middle_;
    middle_ = steps == 1 ? high_ : 0;
    high_ = 0;
    top_ = top;
  }

  /// These are signed counts, in a type that may wrap.
  std::uint64_t high_ = 0, middle_ = 0, low_ = 0;
  int top_ = 0;
  /// The padding is explicit, so that copying the bytes is defined.
  int padding_ = 0;  // NOLINT(clang-diagnostic-unused-private-field): GCC 11 refuses maybe_unused here.
};

}  // namespace graphsolve
