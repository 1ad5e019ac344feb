#include "solver/krylov/conjugate_gradient.hpp"

namespace graphsolve {

ConjugateGradient::ConjugateGradient(Executor& executor, bool conjugate)
    : IterativeMethod(executor, /*error_decreases=*/true), conjugate_(conjugate) {}

void ConjugateGradient::fit(const Layout& space) {
  IterativeMethod::fit(space);
  for (Buffer<double>* vector : {&even_p_, &odd_p_}) space.fit(executor(), *vector);
}

void ConjugateGradient::record_run(Recorder& rec, const Iteration& it) const {
  std::visit([&](const auto& intake) { iterate(rec, it, intake); }, it.m.intake());
}

template <class Intake>
void ConjugateGradient::iterate(Recorder& rec, const Iteration& it, const Intake& intake) const {
  using Z = typename Intake::Z;
  Recurrence* recurrence = &it.scalars->recurrence;
  double* curvature = &it.scalars->curvature;
  const DirectionBuffers<Z> p{reinterpret_cast<Z*>(even_p_.data()), reinterpret_cast<Z*>(odd_p_.data())};
  const auto advance = [&](const auto& q) { it.advance(rec, MinimisingStep<Z>{p, conjugate_}, q, intake); };

  it.repeat(rec, [&] {
    const Z* z = std::get<const Z*>(it.m.apply_dot(rec, it.r, &recurrence->rho));  // z = M⁻¹r, ρ = r·z
    const NextDirection<Z> next{z, p, recurrence};                                 // p = z + βp
    const AnyProduct q = it.a.apply_dot(rec, next, it.q, curvature);               // q = Ap, p·q
    std::visit(advance, q);  // x += αp, r −= αq, stop test
  });
}

}  // namespace graphsolve
