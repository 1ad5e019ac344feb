#pragma once

#include <type_traits>

#include "graphs/core/portable.hpp"

// The kernels here work on many lines of cells in step. A GPU thread has a number from one line where the CPU
// has a pack of numbers from several.
namespace graphsolve {

#ifdef __AVX__
inline constexpr int pack_bytes = 32;
#else
inline constexpr int pack_bytes = 16;
#endif

template <class T>
struct PackOf {
  using Type [[gnu::vector_size(pack_bytes)]] = T;
};
template <class T>
using Pack = typename PackOf<T>::Type;

/// `V` is T or a pack of them.
template <class T, class V>
inline constexpr int lanes_in = std::is_same_v<T, V> ? 1 : static_cast<int>(pack_bytes / sizeof(T));

template <class T, class V, class Get>
GS_HD V from_lanes(const Get& get) {
  if constexpr (std::is_same_v<T, V>) {
    return get(0);
  } else {
    V pack{};
    GS_UNROLL
    for (int lane = 0; lane < lanes_in<T, V>; ++lane) pack[lane] = get(lane);
    return pack;
  }
}

template <class V>
GS_HD auto lane_of(const V& values, [[maybe_unused]] int lane) {
  if constexpr (std::is_arithmetic_v<V>) {
    return values;
  } else {
    return values[lane];
  }
}

}  // namespace graphsolve
