#pragma once

#include "solver/krylov/step_kernels.hpp"
#include "solver/linalg/hash.hpp"
#include "solver/linalg/weights.hpp"

namespace graphsolve {

/// These scalars live in device memory.
struct BicgstabScalars {
  double rho = 0, alpha = 0, beta = 0, omega = 0;
  double shadow_norm = 0;
  double half_step_norm = 0;
  /// It is zero unless constants are in the null space.
  double residual_mean = 0;
  /// The next iteration takes a new shadow residual, and p = r.
  Flag restart = 1;
  std::uint32_t breakdowns = 0;

  /// Whether an inner product is too small, beside its factors' norms, to divide by.
  GS_HD static bool vanishes(double product, double norms) { return std::fabs(product) <= 1e-14 * norms; }
};

struct BicgstabVectors {
  View<double> x, r, shadow, p, v, t;
  /// M⁻¹p, and later M⁻¹s.
  View<double> y;
};

struct BicgstabKernel {
  BicgstabVectors vectors;
  BicgstabScalars* scalars;
  RuntimeWeights weights;
  Monitor monitor;
};

struct StartBicgstab {
  static constexpr const char* name = "start BiCGSTAB";
  BicgstabScalars* scalars;

  GS_HD void operator()() const { *scalars = {}; }
};

template <class Intake>
struct BicgstabDirection : BicgstabKernel {
  static constexpr const char* name = "p = r + β(p − ωv)";
  Intake intake;
  BicgstabScalars now{};

  GS_HD void begin() { now = *scalars; }
  GS_HD void operator()(const Cell& cell) const {
    const Index i = cell.index;
    double p = vectors.r[i];
    if (now.restart != 0) {
      // r itself may break down again, as it always does for a skew-symmetric matrix.
      vectors.shadow[i] = now.breakdowns == 0 ? p : p * (0.5 + irregular(i, now.breakdowns));
    } else {
      p = std::fma(now.beta, std::fma(-now.omega, vectors.v[i], vectors.p[i]), p);
    }
    intake.take(cell, intake.read(cell), vectors.p[i] = p);
  }
};

template <class S>
struct ShadowProducts {
  S with_r, with_v, with_itself;
  Norm<S> v;

  GS_HD void merge(const ShadowProducts& other) {
    with_r.merge(other.with_r);
    with_v.merge(other.with_v);
    with_itself.merge(other.with_itself);
    v.merge(other.v);
  }
};

struct ChooseAlpha : BicgstabKernel {
  static constexpr const char* name = "α = r̂·r / r̂·v";
  using Accumulator = ShadowProducts<Sum>;

  GS_HD void operator()(const Cell& cell, auto& sums) const {
    const Index i = cell.index;
    const double weighted = weights.at(cell) * vectors.shadow[i];
    sums.with_r.add_product(weighted, vectors.r[i]);
    sums.with_v.add_product(weighted, vectors.v[i]);
    sums.with_itself.add_product(weighted, vectors.shadow[i]);
    sums.v.add(weights.root_at(cell) * vectors.v[i]);
  }
  /// In a breakdown α is zero: the iteration takes only its second step, and the next one restarts.
  GS_HD void finish(const auto& sums) const {
    BicgstabScalars& s = *scalars;
    s.rho = sums.with_r.value();
    s.shadow_norm = std::sqrt(sums.with_itself.value());
    const bool broken = BicgstabScalars::vanishes(sums.with_v.value(), s.shadow_norm * sums.v.value());
    s.alpha = broken ? 0 : s.rho / sums.with_v.value();
  }
};

template <class Intake>
struct BicgstabHalfStep : BicgstabKernel {
  static constexpr const char* name = "x += αy, s = r − αv";
  using Accumulator = Sum;
  Intake intake;
  double alpha = 0, mean = 0, unscale = 1;

  GS_HD void begin() {
    alpha = scalars->alpha;
    mean = scalars->residual_mean;
    unscale = 1 / monitor.state->scale;
  }
  GS_HD void operator()(const Cell& cell, auto& squares) const {
    const Index i = cell.index;
    const double s = std::fma(-alpha, vectors.v[i], vectors.r[i] - mean);
    vectors.x[i] = std::fma(alpha * vectors.y[i], unscale, vectors.x[i]);
    intake.take(cell, intake.read(cell), vectors.r[i] = s);
    squares.add_product(weights.at(cell) * s, s);
  }
  GS_HD void finish(const auto& squares) const {
    const double norm = scalars->half_step_norm = std::sqrt(squares.value());
    if (norm <= monitor.state->target || !std::isfinite(norm)) monitor.count_iteration(squares.value());
  }
};

template <class S>
struct OmegaProducts {
  S ts;
  Norm<S> t;

  GS_HD void merge(const OmegaProducts& other) {
    ts.merge(other.ts);
    t.merge(other.t);
  }
};

struct ChooseOmega : BicgstabKernel {
  static constexpr const char* name = "ω = t·s / t·t";
  using Accumulator = OmegaProducts<Sum>;

  GS_HD void operator()(const Cell& cell, auto& sums) const {
    const double t = vectors.t[cell.index];
    sums.ts.add_product(weights.at(cell) * t, vectors.r[cell.index]);
    sums.t.add(weights.root_at(cell) * t);
  }
  /// A small ω would cost the next ρ its digits, so it is kept from zero (Sleijpen and van der Vorst, 1995).
  GS_HD void finish(const auto& sums) const {
    constexpr double least_cosine = 0.7;
    const double t = sums.t.value();
    if (t == 0 || !std::isfinite(t)) {
      monitor.end_run(t == 0 ? Status::breakdown : Status::not_finite);
      return;
    }
    const double along_t = sums.ts.value() / t;
    scalars->omega =
        std::copysign(std::max(std::fabs(along_t), least_cosine * scalars->half_step_norm), along_t) / t;
  }
};

struct BicgstabFullStep : BicgstabKernel {
  static constexpr const char* name = "x += ωy, r = s − ωt, stop test";
  /// In these products, z is the shadow residual.
  using Accumulator = ResidualProducts<Sum>;
  double omega = 0, unscale = 1;

  GS_HD void begin() {
    omega = scalars->omega;
    unscale = 1 / monitor.state->scale;
  }
  GS_HD void operator()(const Cell& cell, auto& sums) const {
    const Index i = cell.index;
    const double r = std::fma(-omega, vectors.t[i], vectors.r[i]);
    const double weighted = weights.at(cell) * r;
    sums.rr.add_product(weighted, r);
    sums.rz.add_product(weighted, vectors.shadow[i]);
    sums.r.add(weighted);
    vectors.x[i] = std::fma(omega * vectors.y[i], unscale, vectors.x[i]);
    vectors.r[i] = r;
  }
  GS_HD void finish(const auto& sums) const {
    BicgstabScalars s = *scalars;
    const double norm = std::sqrt(sums.rr.value());
    const bool broken = s.alpha == 0 || BicgstabScalars::vanishes(sums.rz.value(), s.shadow_norm * norm);
    s.restart = broken ? 1 : 0;
    s.breakdowns += s.restart;
    s.beta = broken ? 0 : sums.rz.value() / s.rho * (s.alpha / s.omega);
    s.residual_mean = monitor.state->projects != 0 ? sums.r.value() / weights.blocks.total : 0;
    *scalars = s;
    monitor.count_iteration(sums.rr.value());
  }
};

}  // namespace graphsolve
