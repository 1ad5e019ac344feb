#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/kernel.hpp"
#include "graphs/core/view.hpp"
#include "solver/linalg/hash.hpp"
#include "solver/linalg/weights.hpp"

namespace graphsolve {

/// v = scale·D⁻¹q, with its norm in the inner product that makes D⁻¹A symmetric. A null q is irregular.
struct PowerStep : StoresTotal<Norm<ReproducibleSum>> {
  static constexpr const char* name = "power iteration";
  RuntimeWeights weights;
  const double* inverse_diagonal;
  const double* q;
  double scale;
  double* v;

  GS_HD void operator()(const Cell& cell, Norm<ReproducibleSum>& norm) const {
    const double inverse = inverse_diagonal[cell.index];
    const double root = std::sqrt(std::fabs(inverse));
    const double value = q != nullptr ? scale * inverse * q[cell.index] : root * (irregular(cell.index) - 0.5);
    v[cell.index] = value;
    if (root != 0) norm.add(weights.root_at(cell) * value / root);
  }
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
