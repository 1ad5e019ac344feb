#pragma once

#include <variant>

#include "solver/operators/grid/stencil.hpp"

namespace graphsolve {

template <class T>
struct ValueAt {
  const T* values;

  GS_HD T operator()(const Cell& cell) const { return values[cell.index]; }
};

/// Stands in for rows whose product is already known. |A||x| can then only be guessed.
struct StoredProduct {
  static constexpr int dimensions = 1;
  static constexpr int batch = 1;
  const double* products;
  const double* diagonal = nullptr;

  template <class X>
  GS_HD double product(const Cell& cell, const X& /*x*/) const {
    return products[cell.index];
  }
  template <class X>
  GS_HD double magnitude(const Cell& cell, const X& x) const {
    const double own = diagonal != nullptr ? diagonal[cell.index] * x(cell) : 0;
    return std::fabs(own) + std::fabs(products[cell.index] - own);
  }
};

template <int D>
using ConstantStencil = Stencil<ConstantCoefficients<double>, D>;

/// Where a kernel gets Ap from. A stencil of constants is faster to apply again than to write and read back.
using AnyProduct = std::variant<StoredProduct, ConstantStencil<2>, ConstantStencil<3>>;

template <class Rows>
concept IsAppliedAgain = std::is_constructible_v<AnyProduct, Rows>;

}  // namespace graphsolve
