#pragma once

#include "solver/krylov/exact_inverse.hpp"
#include "solver/preconditioners/direct/balancing.hpp"
#include "solver/preconditioners/direct/factorisation.hpp"
#include "solver/preconditioners/matrix_preconditioner.hpp"

namespace graphsolve {

/// The inverse of a small matrix of any kind, by a pivoted factorisation: dense on a GPU, and sparse on the
/// CPU.
class DirectSolve final : public MatrixPreconditioner, public ExactInverse {
 public:
  /// `auto` factorises a larger matrix only when all other methods have failed.
  static constexpr Count small_rows = 5000;

  explicit DirectSolve(Executor& executor) : MatrixPreconditioner(executor, "direct") {}

  /// Whether a factorisation takes so little time and memory that `auto` may fall back on it.
  static bool is_affordable(const CsrOperator& a);
  /// Whether it would solve a small matrix sooner than an iteration, after a set-up of milliseconds.
  static bool is_quick(const CsrOperator& a);
  /// The estimate leaves out the factors, which depend on the executor.
  static double bytes(const SystemShape& shape, const Options& /*options*/) {
    return listed_bytes(shape) + vector_bytes(7, shape.rows);
  }

  void record_correction(Recorder& rec, View<double> r, const double* size, View<double> x) const override;
  View<const double> former_x() const override { return former_x_.view(); }

  /// Whether the inverse is so large that rounding decides x. The answer is that of the last refresh that has
  /// ended.
  bool is_singular() const;

 private:
  void make_plan(const Options& options) override;
  void record_values(Recorder& rec, Verdict* verdict) const override;
  Preconditioned record_solve(Recorder& rec, View<const double> r, double* rho) const override;

  std::unique_ptr<Factorisation> factorisation_;
  Balancing balancing_;
  Buffer<double> scaled_r_, scaled_z_, z_, former_x_, mean_;
  Buffer<Maximum> growth_, host_growth_;
};

}  // namespace graphsolve
