#include "solver/krylov/weighted_jacobi.hpp"

namespace graphsolve {

WeightedJacobi::WeightedJacobi(Executor& executor, double relaxation)
    : IterativeMethod(executor, /*error_decreases=*/false), relaxation_(relaxation) {}

void WeightedJacobi::record_run(Recorder& rec, const Iteration& it) const {
  const AnyIntake intake = it.m.intake();
  const auto* diagonal = std::get_if<ScaleResidual>(&intake);
  if (diagonal == nullptr) throw InputError("the Jacobi method needs the Jacobi preconditioner");

  // Where constants are in the null space, a checkerboard often has the eigenvalue 2, and would flip for ever.
  const double weight = it.a.has_constant_null_space() ? std::min(relaxation_, 0.9) : relaxation_;
  const FixedStep step{diagonal->z, weight};

  it.repeat(rec, [&] {
    it.a.apply(rec, {diagonal->z, size()}, it.q);                // q = Az
    it.advance(rec, step, StoredProduct{it.q.data}, *diagonal);  // x += ωz, r −= ωq, z = D⁻¹r, stop test
  });
}

}  // namespace graphsolve
