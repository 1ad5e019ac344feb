#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// The upper half of a float, known as bfloat16. It has the same range, and is within 0.4%.
struct ShortFloat {
  std::uint16_t bits;

  ShortFloat() = default;
  GS_HD explicit ShortFloat(float value) {
    std::uint32_t word = 0;
    memcpy(&word, &value, sizeof(word));
    bits = static_cast<std::uint16_t>((word + 0x8000U) >> 16U);
  }
  GS_HD explicit operator float() const { return widened(std::uint32_t{bits} << 16U); }

  GS_HD static float widened(std::uint32_t word) {
    float value = 0;
    memcpy(&value, &word, sizeof(value));
    return value;
  }
};

/// How a cycle that computes in T keeps its links. Each multiplies a difference of two values, so rounding it
/// changes the energy of no vector by more than it changes the link.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, float>, ShortFloat, T>;

}  // namespace graphsolve
