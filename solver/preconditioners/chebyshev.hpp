#pragma once

#include "solver/krylov/preconditioner.hpp"

namespace graphsolve {

/// A Chebyshev polynomial of the fourth kind in D⁻¹A, which needs only the largest eigenvalue (Lottes, 2023).
/// An odd degree stays definite even if that is underestimated.
class ChebyshevPreconditioner final : public Preconditioner {
 public:
  explicit ChebyshevPreconditioner(Executor& executor) : executor_(executor) {}

  /// Works in place if the size is unchanged. Throws InputError if the diagonal has a zero.
  void refresh(const LinearOperator& a, int degree);

  /// Of D⁻¹A, with a margin.
  double largest_eigenvalue() const { return largest_eigenvalue_; }

  AnyIntake intake() const override { return ScaleResidual{factors_.data(), z_.data()}; }
  Preconditioned apply_dot(Recorder& rec, View<double> r, double* rho) const override;

 private:
  double estimate_largest_eigenvalue() const;

  Executor& executor_;
  const LinearOperator* a_ = nullptr;
  int degree_ = 1;
  double largest_eigenvalue_ = 1;
  /// The eigenvalue is folded into these, so that a captured graph sees a new one.
  Buffer<double> factors_;
  Buffer<double> z_, d_, q_;
};

}  // namespace graphsolve
