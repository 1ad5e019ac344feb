#pragma once

#include "graphs/core/buffer.hpp"
#include "graphsolve/options.hpp"
#include "solver/krylov/intake.hpp"
#include "solver/operators/linear_operator.hpp"

namespace graphsolve {

/// Where a preconditioner leaves z.
using Preconditioned = std::variant<const double*, const float*>;

/// z = M⁻¹r in two stages: the intake, and whatever is left.
class Preconditioner {
 public:
  virtual ~Preconditioner() = default;

  virtual AnyIntake intake() const = 0;

  /// Records the second stage, which sets `*rho` = r·z. If the intake is all there is, it records nothing:
  /// the kernel that held the intake has set `*rho` already.
  virtual Preconditioned apply_dot(Recorder& rec, View<double> r, double* rho) const = 0;
};

class CsrOperator;

/// One that is built from a matrix's entries.
class MatrixPreconditioner : public Preconditioner {
 public:
  /// For new values in the same pattern. It works in place, so recorded programs stay valid.
  virtual void refresh(const CsrOperator& a) = 0;
};

/// Throws InputError, naming the row, if the diagonal has a zero.
void invert_diagonal(Executor& executor, const LinearOperator& a, View<double> inverse,
                     const HostReduction<FirstFound>& find_zero, const char* needed_by);

class IdentityPreconditioner final : public Preconditioner {
 public:
  AnyIntake intake() const override { return PassResidual{}; }
  Preconditioned apply_dot(Recorder& /*rec*/, View<double> r, double* /*rho*/) const override { return r.data; }
};

class JacobiPreconditioner final : public Preconditioner {
 public:
  explicit JacobiPreconditioner(Executor& executor) : executor_(executor), find_zero_(executor) {}

  /// Takes the diagonal of `a`, in place if the size is unchanged. Throws InputError if it has a zero.
  void refresh(const LinearOperator& a);

  AnyIntake intake() const override { return ScaleResidual{inverse_diagonal_.data(), z_.data()}; }
  Preconditioned apply_dot(Recorder& /*rec*/, View<double> /*r*/, double* /*rho*/) const override {
    return z_.data();
  }

 private:
  Executor& executor_;
  HostReduction<FirstFound> find_zero_;
  Buffer<double> inverse_diagonal_;
  Buffer<double> z_;
};

/// A user's function.
class CustomPreconditioner final : public Preconditioner {
 public:
  explicit CustomPreconditioner(Executor& executor) : executor_(executor) {}

  void refresh(const LinearOperator& a, VectorFunction apply);

  AnyIntake intake() const override { return PassResidual{}; }
  Preconditioned apply_dot(Recorder& rec, View<double> r, double* rho) const override;

 private:
  Executor& executor_;
  VectorFunction apply_;
  Buffer<double> z_;
};

}  // namespace graphsolve
