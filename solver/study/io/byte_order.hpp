#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace graphsolve {

static_assert(std::endian::native == std::endian::little);

/// A number as a file stores it, at any alignment.
template <class T>
T decode(const void* source, bool big_endian) {
  std::array<char, sizeof(T)> bytes{};
  std::memcpy(bytes.data(), source, sizeof(T));
  if (big_endian) std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

}  // namespace graphsolve
