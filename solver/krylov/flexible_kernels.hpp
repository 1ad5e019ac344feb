#pragma once

#include "solver/krylov/step_kernels.hpp"
#include "solver/linalg/weights.hpp"

namespace graphsolve {

/// Flexible CG, for a preconditioner that is not linear: β = −z·q / p·q, with the last p and q = Ap.
template <class Z>
struct KeepConjugate {
  static constexpr const char* name = "z·q";
  static constexpr int batch = 4;
  using Accumulator = Sum;
  RuntimeWeights weights;
  const Z* z;
  const double* q;
  StepScalars* scalars;

  GS_HD std::array<double, 2> read(const Cell& cell) const {
    return {weights.at(cell) * z[cell.index], q[cell.index]};
  }
  GS_HD void operator()(const Cell& /*cell*/, const std::array<double, 2>& pair, auto& sum) const {
    sum.add_product(pair[0], pair[1]);
  }
  GS_HD void finish(const auto& sum) const {
    Recurrence& next = scalars->recurrence;
    // A run's first iteration has no q yet.
    if (next.previous_rho == 0) return;
    const double beta = -sum.value() / scalars->previous_curvature;
    // So far from plain CG's β, z lies along the last p, and nothing would be left of it.
    constexpr double widest_ratio = 1000;
    if (std::fabs(beta * next.previous_rho) > widest_ratio * std::fabs(next.rho)) return;
    next.previous_rho = beta != 0 ? next.rho / beta : 0;
  }
};

}  // namespace graphsolve
