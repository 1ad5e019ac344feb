#pragma once

#include "solver/krylov/iterative_method.hpp"

namespace graphsolve {

/// x += ωD⁻¹r. The system's preconditioner must be a JacobiPreconditioner, which supplies D⁻¹.
class WeightedJacobi final : public IterativeMethod {
 public:
  explicit WeightedJacobi(Executor& executor) : IterativeMethod(executor, /*error_decreases=*/false) {}

  void plan(const Layout& layout, const Options& options) override;

 private:
  void record_run(Recorder& rec, const Iteration& it) const override;

  double relaxation_ = 0;
};

}  // namespace graphsolve
