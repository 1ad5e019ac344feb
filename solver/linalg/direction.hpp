#pragma once

#include <cmath>
#include <variant>

#include "graphs/core/view.hpp"

namespace graphsolve {

/// The scalars that define the next search direction. They live in device memory.
struct Recurrence {
  double rho = 0;
  /// Zero starts afresh, with p = z.
  double previous_rho = 0;
  /// Which of the two buffers takes the new direction.
  Flag parity = 0;
};

/// A search direction is two buffers, because neighbours read the old one while the new one is written.
struct DirectionBuffers {
  double* even;
  double* odd;

  GS_HD double* newer(Flag parity) const { return parity != 0 ? odd : even; }
  GS_HD double* older(Flag parity) const { return parity != 0 ? even : odd; }
};

/// p = z + βp as an expression, which an operator evaluates inside its own kernel.
template <class Z>
struct NextDirection {
  const Z* z;
  DirectionBuffers p;
  const Recurrence* recurrence;
  /// Any finite vector. It stands in for the old direction when β = 0, which keeps a branch out of the loads.
  const double* finite;

  double beta = 0;
  const double* old_p = nullptr;
  double* new_p = nullptr;

  GS_HD void begin() {
    const Recurrence now = *recurrence;
    beta = now.previous_rho != 0 ? now.rho / now.previous_rho : 0;
    old_p = beta != 0 ? p.older(now.parity) : finite;
    new_p = p.newer(now.parity);
  }
  GS_HD double operator()(const Cell& cell) const {
    return std::fma(beta, old_p[cell.index], static_cast<double>(z[cell.index]));
  }
};

using AnyDirection = std::variant<NextDirection<double>, NextDirection<float>>;

}  // namespace graphsolve
