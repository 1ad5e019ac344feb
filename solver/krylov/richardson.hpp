#pragma once

#include "solver/krylov/exact_inverse.hpp"
#include "solver/krylov/iterative_method.hpp"

namespace graphsolve {

/// Iterative refinement: x += A⁻¹r from each fresh residual. The preconditioner must be an ExactInverse.
class Richardson final : public IterativeMethod {
 public:
  explicit Richardson(Executor& executor)
      : IterativeMethod(executor, /*error_decreases=*/false, /*runs_are_exact=*/true) {}

  static double bytes(const SystemShape& shape, const Options& options) {
    return options.extrapolation > 0 ? IterativeMethod::bytes(shape, options) : vector_bytes(1, shape.rows);
  }

 private:
  static const ExactInverse& inverse(const Iteration& it) { return dynamic_cast<const ExactInverse&>(it.m); }

  void record_run(Recorder& rec, const Iteration& it) const override {
    inverse(it).record_correction(rec, it.r, &it.monitor.state->residual_norm, it.x);
  }
  /// A run that does not halve the residual is the last, so the x before it is the best one.
  BoxView<const double> best_x(const Iteration& it) const override { return inverse(it).former_x(); }
};

}  // namespace graphsolve
