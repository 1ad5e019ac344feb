#pragma once

#include <array>
#include <cmath>

#include "graphs/core/extent.hpp"

namespace graphsolve {

/// The right-hand sides that share a pass over a matrix. So many floats fill one sector of a GPU's memory.
inline constexpr int pack_width = 8;

template <class T>
using PerColumn = std::array<T, pack_width>;

/// One row's entries of several vectors, side by side.
template <class T>
struct alignas(16) RowPack {
  PerColumn<T> of;

  GS_HD void merge(const RowPack& other) {
    GS_UNROLL
    for (int n = 0; n < pack_width; ++n) of[n] += other.of[n];
  }
};

/// factor·x + sum, in the precision of the sum.
template <class T, class X>
GS_HD T add_multiple(T sum, T factor, X x) {
  return std::fma(factor, static_cast<T>(x), sum);
}

template <class T, class X>
GS_HD RowPack<T> add_multiple(RowPack<T> sum, T factor, const RowPack<X>& x) {
  GS_UNROLL
  for (int n = 0; n < pack_width; ++n) sum.of[n] = add_multiple(sum.of[n], factor, x.of[n]);
  return sum;
}

/// A sum of T's times an X: a number or a pack of them.
template <class T, class X>
struct SumType {
  using Type = T;
};
template <class T, class X>
struct SumType<T, RowPack<X>> {
  using Type = RowPack<T>;
};

template <class T>
inline constexpr bool is_pack = false;
template <class T>
inline constexpr bool is_pack<RowPack<T>> = true;

/// One sum for each of the vectors in a pack.
template <class S>
struct PackOfSums {
  PerColumn<S> of;

  GS_HD void merge(const PackOfSums& other) {
    GS_UNROLL
    for (int n = 0; n < pack_width; ++n) of[n].merge(other.of[n]);
  }
  /// Null places are left out.
  GS_HD void store(const PerColumn<double*>& places) const {
    GS_UNROLL
    for (int n = 0; n < pack_width; ++n) {
      if (places[n] != nullptr) *places[n] = of[n].value();
    }
  }
};

/// Puts vectors side by side. A null one is zero.
template <class T>
struct PackVectors {
  static constexpr const char* name = "pack vectors";
  PerColumn<const T*> from;
  RowPack<T>* to;

  GS_HD void operator()(const Cell& cell) const {
    RowPack<T> pack;
    GS_UNROLL
    for (int n = 0; n < pack_width; ++n) pack.of[n] = from[n] != nullptr ? from[n][cell.index] : 0;
    to[cell.index] = pack;
  }
};

}  // namespace graphsolve
