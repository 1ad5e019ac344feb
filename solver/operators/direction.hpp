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

  /// Flexible CG: β = z·(r − last r) / last ρ, for a z that need not be orthogonal to the last r.
  GS_HD void stay_conjugate(double z_dot_last_r) {
    const double change = rho - z_dot_last_r;
    // So far from plain CG's β, z lies along the last p, and nothing would be left of it.
    constexpr double widest_ratio = 1000;
    if (previous_rho == 0 || std::fabs(change) > widest_ratio * std::fabs(rho)) return;
    previous_rho = change != 0 ? previous_rho * (rho / change) : 0;
  }
};

/// A search direction is two buffers, because neighbours read the old one while the new one is written.
template <class T>
struct DirectionBuffers {
  T* even;
  T* odd;

  GS_HD T* newer(Flag parity) const { return parity != 0 ? odd : even; }
  GS_HD T* older(Flag parity) const { return parity != 0 ? even : odd; }
};

/// p = z + βp as an expression, which an operator evaluates inside its own kernel. p has the precision of z.
/// Rounding it only picks a slightly different direction: Ap, x and r follow that one in FP64.
template <class T>
struct NextDirection {
  const T* z;
  DirectionBuffers<T> p;
  const Recurrence* recurrence;
  /// If z has its ghosts already, it need not travel between ranks.
  bool z_has_ghosts = false;

  T beta = 0;
  const T* old_p = nullptr;
  T* new_p = nullptr;

  GS_HD void begin() {
    const Recurrence now = *recurrence;
    beta = now.previous_rho != 0 ? static_cast<T>(now.rho / now.previous_rho) : 0;
    // There may be no old direction yet. z stands in for it, which keeps a branch out of the loads.
    old_p = beta != 0 ? p.older(now.parity) : z;
    new_p = p.newer(now.parity);
  }
  GS_HD T operator()(const Cell& cell) const { return std::fma(beta, old_p[cell.index], z[cell.index]); }
};

using AnyDirection = std::variant<NextDirection<double>, NextDirection<float>>;

}  // namespace graphsolve
