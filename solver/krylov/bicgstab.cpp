#include "solver/krylov/bicgstab.hpp"

namespace graphsolve {

Bicgstab::Bicgstab(Executor& executor)
    : IterativeMethod(executor, /*error_decreases=*/false), scalars_(executor, 1) {}

void Bicgstab::plan(const Layout& layout, const Options& options) {
  IterativeMethod::plan(layout, options);
  for (Buffer<double>* vector : {&shadow_, &p_, &v_, &y_}) fit(layout, *vector);
}

void Bicgstab::record_run(Recorder& rec, const Iteration& it) const {
  const BicgstabVectors vectors{it.x, it.r, shadow_.view(), p_.view(), v_.view(), it.q, y_.view()};
  const BicgstabKernel shared{vectors, scalars_.data(), it.layout().runtime_weights(), it.monitor};
  rec.run(StartBicgstab{scalars_.data()});
  it.repeat(rec, [&] {
    it.run_with_intake<BicgstabDirection>(rec, shared);               // p = r + β(p − ωv)
    it.precondition_and_apply(rec, vectors.p, vectors.y, vectors.v);  // y = M⁻¹p, v = Ay
    it.layout().reduce(rec, ChooseAlpha{shared});                     // α = r̂·r / r̂·v
    it.run_with_intake<BicgstabHalfStep>(rec, shared);                // x += αy, s = r − αv, kept in r
    it.precondition_and_apply(rec, vectors.r, vectors.y, vectors.t);  // y = M⁻¹s, t = Ay
    it.layout().reduce(rec, ChooseOmega{shared});                     // ω = t·s / t·t
    it.layout().reduce(rec, BicgstabFullStep{shared});                // x += ωy, r = s − ωt, β, stop test
  });
}

}  // namespace graphsolve
