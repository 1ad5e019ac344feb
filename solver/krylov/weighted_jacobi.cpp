#include "solver/krylov/weighted_jacobi.hpp"

namespace graphsolve {

void WeightedJacobi::plan(const Layout& layout, const Options& options) {
  IterativeMethod::plan(layout, options);
  relaxation_ = options.relaxation;
}

void WeightedJacobi::record_run(Recorder& rec, const Iteration& it) const {
  const AnyIntake intake = it.m.intake();
  const auto* diagonal = std::get_if<ScaleResidual>(&intake);
  if (diagonal == nullptr) throw InputError("the Jacobi method needs the Jacobi preconditioner");

  const FixedStep step{diagonal->z, relaxation_, it.monitor.state};
  it.repeat(rec, [&] {
    it.a.record_apply(rec, {diagonal->z, size()}, it.q);         // q = Az
    it.advance(rec, step, StoredProduct{it.q.data}, *diagonal);  // x += ωz, r −= ωq, z = D⁻¹r, stop test
  });
}

}  // namespace graphsolve
