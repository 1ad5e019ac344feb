#pragma once

#include "solver/linalg/callers_array.hpp"
#include "solver/operators/linear_operator.hpp"

namespace graphsolve {

/// Records a call of a function that must outlive the program.
void record_call(Recorder& rec, std::string name, const VectorFunction& function, const double* in,
                 double* out);

/// A matrix that only the caller's function can apply. A refresh reads its diagonal again.
class CallingOperator final : public LinearOperator {
 public:
  CallingOperator(Executor& executor, const CustomOperator& description) : LinearOperator(executor) {
    plan(description);
  }

  /// It throws InputError if the description is incomplete.
  void plan(const CustomOperator& description);
  void record_refresh(Recorder& rec, Verdict* verdict) const override;
  void record_apply(Recorder& rec, View<const double> x, View<double> y) const override;

  bool can_refresh() const override { return can_refresh_; }
  bool has_diagonal() const override { return diagonal_.size() != 0; }
  AnyProduct record_apply_dot(Recorder& rec, const AnyDirection& p, View<double> q,
                              double* curvature) const override;
  void record_residual(Recorder& rec, const ResidualArguments& arguments) const override;
  void record_diagonal(Recorder& rec, View<double> d) const override;
  const RowScales* record_row_scales(Recorder& rec, RowScales* place) const override;
  /// The caller may compute in floats, and |A||x| is only guessed.
  Imprecision imprecision() const override { return {1e-6}; }

 private:
  VectorFunction apply_;
  RealView<const void> callers_diagonal_;
  bool can_refresh_ = true;
  Buffer<double> input_, diagonal_;
};

}  // namespace graphsolve
