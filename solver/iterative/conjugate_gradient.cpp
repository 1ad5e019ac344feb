#include "solver/iterative/conjugate_gradient.hpp"

namespace graphsolve {

ConjugateGradient::ConjugateGradient(Executor& executor, bool conjugate)
    : IterativeMethod(executor, /*error_decreases=*/true), conjugate_(conjugate) {}

void ConjugateGradient::fit(const VectorSpace& space) {
  IterativeMethod::fit(space);
  for (Buffer<double>* vector : {&even_p_, &odd_p_}) space.fit(executor(), *vector);
}

void ConjugateGradient::record_run(Recorder& rec, const Iteration& it) const {
  Recurrence* recurrence = &it.scalars->recurrence;
  const DirectionBuffers p{even_p_.data(), odd_p_.data()};
  const auto next_direction = [&]<class Z>(const Z* z) -> AnyDirection {
    return NextDirection<Z>{z, p, recurrence, it.r.data};
  };
  const auto advance = [&](const auto& intake) { it.advance(rec, MinimisingStep{p, conjugate_}, intake); };

  it.repeat(rec, [&] {
    const Preconditioned z = it.m.apply_dot(rec, it.r, &recurrence->rho);  // z = M⁻¹r, ρ = r·z
    it.a.apply_dot(rec, std::visit(next_direction, z), it.q,
                   &it.scalars->curvature);  // p = z + βp, q = Ap, p·q
    std::visit(advance, it.m.intake());      // x += αp, r −= αq, stop test
  });
}

}  // namespace graphsolve
