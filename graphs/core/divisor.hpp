#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// Divides numbers below 2³¹ by one multiplication.
struct Divisor {
  std::uint32_t factor;
  int shift;

  static Divisor of(Count value) {
    const auto divisor = static_cast<std::uint64_t>(std::max<Count>(value, 1));
    const int shift = 31 + static_cast<int>(std::bit_width(divisor - 1));
    return {static_cast<std::uint32_t>(((std::uint64_t{1} << shift) - 1) / divisor + 1), shift};
  }
  GS_HD Index quotient(Index n) const {
    return static_cast<Index>(static_cast<std::uint64_t>(n) * factor >> shift);
  }
  bool operator==(const Divisor&) const = default;
};

}  // namespace graphsolve
