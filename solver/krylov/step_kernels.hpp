#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/krylov/intake.hpp"
#include "solver/krylov/stopping.hpp"
#include "solver/linalg/box_view.hpp"
#include "solver/linalg/weights.hpp"
#include "solver/operators/direction.hpp"
#include "solver/operators/product.hpp"

namespace graphsolve {

/// The scalars that pass between an iteration's kernels. They live in device memory.
struct StepScalars {
  Recurrence recurrence;
  double curvature = 0;
  /// It is zero in a run's first iteration.
  double previous_curvature = 0;
  double previous_rho = 0;
  /// It is zero unless constants are in the null space.
  double residual_mean = 0;
  /// Each step takes out the mean that rounding left in r. Multigrid would amplify it until CG diverged.
  Flag projects = 0;
};

/// The step length α along a direction p, or the reason why there is none.
template <class T>
struct StepChoice {
  const T* p = nullptr;
  double alpha = 0;
  Status failure = Status::converged;

  GS_HD bool failed() const { return failure != Status::converged; }
};

/// α = ρ / p·Ap, which minimises the error's energy along p.
template <class T>
struct MinimisingStep {
  DirectionBuffers<T> p;
  /// Whether the next direction is made conjugate to this one.
  bool conjugate;

  GS_HD StepChoice<T> choose(const StepScalars& now) const {
    const double rho = now.recurrence.rho;
    StepChoice<T> step{p.newer(now.recurrence.parity)};
    // Only a change of sign is a fault: CG works as well on a negative definite matrix.
    const auto flipped = [](double value, double before) { return before != 0 && (value < 0) != (before < 0); };
    if (!std::isfinite(rho) || !std::isfinite(now.curvature)) {
      step.failure = Status::not_finite;
    } else if (rho == 0 || now.curvature == 0) {
      step.failure = Status::breakdown;
    } else if (flipped(now.curvature, now.previous_curvature) || flipped(rho, now.previous_rho)) {
      step.failure = Status::indefinite;
    } else {
      step.alpha = rho / now.curvature;
    }
    return step;
  }

  GS_HD StepScalars next(const StepScalars& now, double new_rho) const {
    const double rho = now.recurrence.rho;
    return {{new_rho, conjugate ? rho : 0, now.recurrence.parity ^ 1}, 0, now.curvature, rho, 0, now.projects};
  }
};

/// Every step has the same α.
struct FixedStep {
  const double* p;
  double alpha;
  const SolveState* state;

  /// Where constants are in the null space, a checkerboard often has the eigenvalue 2, and would flip for ever.
  GS_HD StepChoice<double> choose(const StepScalars& now) const {
    return {p, now.projects != 0 || state->projects_regions != 0 ? std::min(alpha, 0.9) : alpha};
  }
  GS_HD static StepScalars next(const StepScalars& now, double /*new_rho*/) { return now; }
};

template <class S>
struct ResidualProducts {
  S rr, rz, r;

  GS_HD void merge(const ResidualProducts& other) {
    rr.merge(other.rr);
    rz.merge(other.rz);
    r.merge(other.r);
  }
};

/// Begins a run from the fresh residual: scales it, feeds the preconditioner, and saves x if it is the best.
template <class Intake, class Weights>
struct StartRun {
  static constexpr const char* name = "scale r, z = M⁻¹r, save x";
  static constexpr int batch = 4;
  using Accumulator = Sum;
  Intake intake;
  Weights weights;
  const SolveState* state;
  StepScalars* scalars;
  View<double> r;
  View<const double> x;
  BoxView<double> saved;

  double scale = 1;
  double mean = 0;
  bool save = false;

  struct Values {
    double r, x;
    typename Intake::Values intake;
  };

  GS_HD void begin() {
    scale = state->scale;
    // Rounding leaves a part of r in a constant null space, where no iteration could reduce it.
    mean = state->projects != 0 ? state->fresh.residual_sum / weights.total : 0;
    save = state->is_best != 0;
  }
  GS_HD Values read(const Cell& cell) const { return {r[cell.index], x[cell.index], intake.read(cell)}; }
  GS_HD void operator()(const Cell& cell, const Values& old, auto& rz) const {
    const double scaled = scale * (old.r - mean);
    r[cell.index] = scaled;
    if (save) saved[cell.index] = old.x;
    rz.add_product(weights.at(cell) * scaled, intake.take(cell, old.intake, scaled));
  }
  GS_HD void finish(const auto& rz) const {
    *scalars = StepScalars{.recurrence = {rz.value()}, .projects = state->projects};
  }
};

/// CG's vectors are zero where an entry takes no part, and stay so whether or not a kernel skips it.
template <class T>
struct ClearIdleEntries {
  static constexpr const char* name = "clear p and q in gaps";
  static constexpr int batch = 8;
  const std::uint8_t* busy;
  DirectionBuffers<T> p;
  double* q;

  GS_HD bool read(const Cell& cell) const { return busy[cell.index / busy_run] == 0; }
  GS_HD void operator()(const Cell& cell, bool is_idle) const {
    if (!is_idle) return;
    p.even[cell.index] = p.odd[cell.index] = 0;
    q[cell.index] = 0;
  }
};

/// The second half of an iteration. `Product` gives q = Ap.
template <class Step, class Intake, class Product, class Weights>
struct Advance {
  static constexpr const char* name = "x += αp, r −= αq, z = M⁻¹r, stop test";
  static constexpr int dimensions = Product::dimensions;
  static constexpr int batch = 2;
  using Accumulator = ResidualProducts<Sum>;
  Step rule;
  Intake intake;
  Weights weights;
  Monitor monitor;
  StepScalars* scalars;
  Product q;
  View<double> x, r;

  StepChoice<typename Intake::Z> step{};
  double mean = 0;
  double unscale = 1;

  struct Values {
    double x, r;
    typename Intake::Values intake;
  };

  GS_HD void begin() {
    step = rule.choose(*scalars);
    mean = scalars->residual_mean;
    unscale = 1 / monitor.state->scale;
  }
  GS_HD const std::uint8_t* busy_cells() const
    requires std::is_same_v<Weights, BlockWeights>
  {
    return weights.busy;
  }
  GS_HD Values read(const Cell& cell) const {
    const Index i = cell.index;
    return {std::fma(step.alpha * step.p[i], unscale, x[i]),
            std::fma(-step.alpha, q.product(cell, ValueAt<typename Intake::Z>{step.p}), r[i] - mean),
            intake.read(cell)};
  }
  /// After a failure α is zero. Should that spoil x (0·∞), the residual check restores the saved one.
  GS_HD void operator()(const Cell& cell, const Values& next, auto& sums) const {
    x[cell.index] = next.x;
    r[cell.index] = next.r;
    const double weighted = weights.in_product(cell) * next.r;
    sums.r.add(weighted);
    sums.rr.add_product(weighted, next.r);
    sums.rz.add_product(weighted, intake.take(cell, next.intake, next.r));
  }
  GS_HD void finish(const auto& sums) const {
    if (step.failed()) {
      monitor.end_run(step.failure);
      return;
    }
    StepScalars next = rule.next(*scalars, sums.rz.value());
    next.residual_mean = next.projects != 0 ? sums.r.value() / weights.total : 0;
    monitor.count_iteration(sums.rr.value());
    *scalars = next;
  }
};

}  // namespace graphsolve
