#pragma once

#include "solver/krylov/preconditioner.hpp"

namespace graphsolve {

/// A Chebyshev polynomial of the fourth kind in D⁻¹A, which needs only the largest eigenvalue (Lottes, 2023).
/// An odd degree stays definite even if that is underestimated.
class ChebyshevPreconditioner final : public Preconditioner {
 public:
  explicit ChebyshevPreconditioner(Executor& executor) : Preconditioner(executor), norm_(executor, 1) {}

  void record_refresh(Recorder& rec, Verdict* verdict) const override;
  AnyIntake intake() const override { return ScaleResidual{factors_.data(), z_.data()}; }
  Preconditioned record_fused(Recorder& rec, View<const double> r, double* rho) const override;
  static double bytes(const SystemShape& shape, const Options& /*options*/) {
    return vector_bytes(4, shape.rows);
  }

  /// The estimate is of D⁻¹A, and has a margin. Reading it waits for the device.
  double largest_eigenvalue() const;

 private:
  void make_plan(const Options& options) override;

  int degree_ = 1;
  /// D⁻¹, with the eigenvalue folded in.
  Buffer<double> factors_;
  Buffer<double> z_, d_, q_;
  /// The norm of the power iteration's last vector.
  Buffer<double> norm_;
};

}  // namespace graphsolve
