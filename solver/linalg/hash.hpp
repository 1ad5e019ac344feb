#pragma once

#include <cstdint>

#include "graphs/core/portable.hpp"

// Stand-ins for random numbers that are the same on every run and executor.
namespace graphsolve {

/// A permutation of the numbers below 2³¹, so no two indices tie.
GS_HD std::uint32_t shuffled(Index index, std::uint32_t seed = 0) {
  constexpr std::uint32_t mask = 0x7fffffffU;
  std::uint32_t bits = ((static_cast<std::uint32_t>(index) + seed * 0x632be5abU + 1) * 0x9e3779b9U) & mask;
  bits = ((bits ^ bits >> 15U) * 0x2c1b3c6dU) & mask;
  bits = ((bits ^ bits >> 13U) * 0x297a2d39U) & mask;
  return bits ^ bits >> 16U;
}

/// The result lies in [0, 1).
GS_HD double irregular(Count index, std::uint32_t seed = 0) {
  return shuffled(static_cast<Index>(index), seed) * 0x1p-31;
}

}  // namespace graphsolve
