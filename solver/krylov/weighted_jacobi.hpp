#pragma once

#include "solver/krylov/iterative_method.hpp"

namespace graphsolve {

/// x += ωD⁻¹r. The system's preconditioner must be a JacobiPreconditioner, which supplies D⁻¹.
class WeightedJacobi final : public IterativeMethod {
 public:
  WeightedJacobi(Executor& executor, double relaxation);

 private:
  void record_run(Recorder& rec, const Iteration& it) const override;

  double relaxation_;
};

}  // namespace graphsolve
