#pragma once

#include "solver/linalg/csr_view.hpp"
#include "solver/linalg/hash.hpp"
#include "solver/linalg/numbering.hpp"

namespace graphsolve {

/// See `fill_probe`.
struct FillProbe {
  static constexpr const char* name = "fill a probe";
  CsrView<double> a;
  Numbering numbering;
  double lowest;
  std::uint32_t seed;
  double* probe;

  GS_HD void operator()(const Cell& row) const {
    const double share = lowest + (1 - lowest) * irregular(numbering(row.index), seed);
    probe[row.index] = a.is_fixed(row.index) ? 0 : share * std::sqrt(std::fabs(a.at(row.index, row.index)));
  }
};

/// Unlike the operator's own product, it has the same bits everywhere and is quick on long rows.
struct MultiplyVector {
  static constexpr const char* name = "y = Ax, by lanes";
  int lanes;
  CsrView<double> a;
  const double* x;
  double* y;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    const double product = a.times(row, x, group);
    if (group.leads()) y[row] = product;
  }
};

/// Both products carry the operators' sign.
struct LanczosProducts {
  double rho, alpha;
};

struct LanczosKernel {
  const LanczosProducts* products;
  double sign;
  double* w;
  double* v;
};

/// Makes the next pair of vectors of w and z = M⁻¹w.
struct NormalisePair : LanczosKernel {
  static constexpr const char* name = "normalise a Lanczos pair";
  double* z;
  double factor = 0;

  GS_HD void begin() { factor = sign * products->rho > 0 ? 1 / std::sqrt(sign * products->rho) : 0; }
  GS_HD void operator()(const Cell& cell) const {
    v[cell.index] = factor * w[cell.index];
    z[cell.index] *= sign * factor;
  }
};

struct AdvanceLanczos : LanczosKernel {
  static constexpr const char* name = "w = Az − αv − βv′";
  /// The first step has none.
  const double* last_v;

  GS_HD void operator()(const Cell& cell) const {
    const Index i = cell.index;
    const double last = last_v != nullptr ? std::sqrt(std::fabs(products->rho)) * last_v[i] : 0;
    w[i] = sign * (w[i] - products->alpha * v[i]) - last;
  }
};

}  // namespace graphsolve
