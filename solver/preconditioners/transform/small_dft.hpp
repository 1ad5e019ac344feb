#pragma once

#include <array>
#include <numbers>

#include "graphs/core/portable.hpp"

// Discrete Fourier transforms of two to eight values, in registers.
namespace graphsolve {

template <class V>
struct alignas(2 * sizeof(V)) Complex {
  V re, im;

  GS_HD Complex operator+(const Complex& other) const { return {re + other.re, im + other.im}; }
  GS_HD Complex operator-(const Complex& other) const { return {re - other.re, im - other.im}; }
  template <class T>
  GS_HD Complex operator*(const Complex<T>& w) const {
    return {re * w.re - im * w.im, re * w.im + im * w.re};
  }
  template <class T>
  GS_HD Complex scaled(T factor) const {
    return {re * factor, im * factor};
  }
  GS_HD Complex over_i() const { return {im, -re}; }
};

/// Entry k of those for the odd radix R is the cosine and sine of 2πk/R.
template <class T>
struct OddRoots {
  std::array<Complex<T>, 3 + 5 + 7> roots;

  GS_HD static constexpr int place(int radix, int k) { return (radix / 2) * (radix / 2) - 1 + k % radix; }
};

template <int R, class T, class V>
GS_HD std::array<Complex<V>, R> odd_dft(const std::array<Complex<V>, R>& in, const OddRoots<T>& table) {
  std::array<Complex<V>, R> out;
  out[0] = in[0];
  GS_UNROLL
  for (int k = 1; k <= R / 2; ++k) {
    Complex<V> cosines = in[0];
    Complex<V> sines{};
    GS_UNROLL
    for (int j = 1; j <= R / 2; ++j) {
      const Complex<T>& root = table.roots[OddRoots<T>::place(R, j * k)];
      cosines = cosines + (in[j] + in[R - j]).scaled(root.re);
      sines = sines + (in[j] - in[R - j]).scaled(root.im);
    }
    out[0] = out[0] + (in[k] + in[R - k]);
    out[k] = cosines + sines.over_i();
    out[R - k] = cosines - sines.over_i();
  }
  return out;
}

template <int R, class T, class V>
GS_HD std::array<Complex<V>, R> small_dft(const std::array<Complex<V>, R>& in, const OddRoots<T>& table) {
  if constexpr (R == 1) {
    return in;
  } else if constexpr (R % 2 != 0) {
    return odd_dft<R>(in, table);
  } else {
    std::array<Complex<V>, R / 2> sums;
    std::array<Complex<V>, R / 2> differences;
    GS_UNROLL
    for (int j = 0; j < R / 2; ++j) {
      sums[j] = in[j] + in[j + R / 2];
      // The difference turns clockwise by so many eighths of a circle.
      const int eighths = 8 * j / R;
      Complex<V> turned = in[j] - in[j + R / 2];
      if (eighths % 2 != 0) turned = (turned + turned.over_i()).scaled(std::numbers::sqrt2_v<T> / 2);
      differences[j] = eighths >= 2 ? turned.over_i() : turned;
    }
    sums = small_dft<R / 2>(sums, table);
    differences = small_dft<R / 2>(differences, table);
    std::array<Complex<V>, R> out;
    GS_UNROLL
    for (int k = 0; k < R / 2; ++k) {
      out[2 * k] = sums[k];
      out[2 * k + 1] = differences[k];
    }
    return out;
  }
}

}  // namespace graphsolve
