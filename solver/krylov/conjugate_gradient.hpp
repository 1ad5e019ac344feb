#pragma once

#include "solver/krylov/iterative_method.hpp"

namespace graphsolve {

/// Preconditioned conjugate gradients, for symmetric definite A and M of either sign.
class ConjugateGradient final : public IterativeMethod {
 public:
  explicit ConjugateGradient(Executor& executor) : IterativeMethod(executor, /*error_decreases=*/true) {}

  void plan(const Layout& layout, const Options& options) override;
  static double bytes(const SystemShape& shape, const Options& options) {
    return IterativeMethod::bytes(shape, options) + vector_bytes(2, shape.rows);
  }

 private:
  void record_run(Recorder& rec, const Iteration& it) const override;
  template <class Intake>
  void iterate(Recorder& rec, const Iteration& it, const Intake& intake) const;

  /// If it is false, β is zero: each step follows M⁻¹r alone, at the best step length.
  bool conjugate_ = true;
  /// An FP32 direction takes the first half of each buffer.
  Buffer<double> even_p_, odd_p_;
};

}  // namespace graphsolve
