#pragma once

#include "solver/krylov/iterative_method.hpp"

namespace graphsolve {

/// Preconditioned conjugate gradients, for symmetric definite A and M of either sign.
class ConjugateGradient final : public IterativeMethod {
 public:
  /// Without `conjugate`, β is zero: each step follows M⁻¹r alone, at the best step length.
  explicit ConjugateGradient(Executor& executor, bool conjugate = true);

  void fit(const Layout& space) override;

 private:
  void record_run(Recorder& rec, const Iteration& it) const override;
  template <class Intake>
  void iterate(Recorder& rec, const Iteration& it, const Intake& intake) const;

  bool conjugate_;
  /// An FP32 direction takes the first half of each.
  Buffer<double> even_p_, odd_p_;
};

}  // namespace graphsolve
