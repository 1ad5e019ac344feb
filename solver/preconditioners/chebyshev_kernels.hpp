#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/kernel.hpp"
#include "solver/linalg/hash.hpp"
#include "solver/linalg/numbering.hpp"
#include "solver/linalg/weights.hpp"

namespace graphsolve {

/// The power iteration comes from below, and is within about 3% after these steps.
inline constexpr int power_steps = 20;

/// `norm` is the power iteration's last. The eigenvalues of D⁻¹A average 1, so the largest is at least that.
GS_HD double eigenvalue_bound(double norm) {
  constexpr double margin = 1.1;
  return margin * (std::isfinite(norm) ? std::max(norm, 1.0) : 1);
}

/// v = D⁻¹q over the last norm, with its norm in the inner product that makes D⁻¹A symmetric. A null q starts
/// the iteration from irregular values.
struct PowerStep {
  static constexpr const char* name = "power iteration";
  using Accumulator = Norm<ReproducibleSum>;
  RuntimeWeights weights;
  const double* inverse_diagonal;
  const double* q;
  double* v;
  double* last_norm;
  Numbering numbering;
  double scale = 0;

  GS_HD void begin() { scale = q != nullptr && *last_norm != 0 ? 1 / *last_norm : 0; }

  GS_HD void operator()(const Cell& cell, Norm<ReproducibleSum>& norm) const {
    const double inverse = inverse_diagonal[cell.index];
    const double root = std::sqrt(std::fabs(inverse));
    const double value =
        q != nullptr ? scale * inverse * q[cell.index] : root * (irregular(numbering(cell.index)) - 0.5);
    v[cell.index] = value;
    if (root != 0) norm.add(weights.root_at(cell) * value / root);
  }
  GS_HD void finish(const Norm<ReproducibleSum>& norm) const { *last_norm = norm.value(); }
};

struct DivideByEigenvalue {
  static constexpr const char* name = "scale Chebyshev's factors";
  const double* last_norm;
  double* factors;
  double scale = 1;

  GS_HD void begin() { scale = 4 / (3 * eigenvalue_bound(*last_norm)); }
  GS_HD void operator()(const Cell& cell) const { factors[cell.index] *= scale; }
};

/// d = keep·d + gain·factors·(r − q), z += d, given q = Az.
struct ChebyshevStep {
  static constexpr const char* name = "Chebyshev step, r·z";
  using Accumulator = Sum;
  RuntimeWeights weights;
  double keep, gain;
  const double* factors;
  const double* r;
  const double* q;
  /// In the first step this is z.
  const double* old_d;
  double* d;
  double* z;
  double* rho;

  GS_HD void operator()(const Cell& cell, auto& rz) const {
    const Index i = cell.index;
    d[i] = std::fma(gain * factors[i], r[i] - q[i], keep * old_d[i]);
    z[i] += d[i];
    rz.add_product(weights.at(cell) * r[i], z[i]);
  }
  GS_HD void finish(const auto& rz) const { *rho = rz.value(); }
};

}  // namespace graphsolve
