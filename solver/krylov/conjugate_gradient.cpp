#include "solver/krylov/conjugate_gradient.hpp"

namespace graphsolve {

void ConjugateGradient::plan(const Layout& layout, const Options& options) {
  IterativeMethod::plan(layout, options);
  // Multigrid alone is CG with β = 0. The step length keeps a cycle that overshoots from diverging.
  conjugate_ = options.method != Method::multigrid;
  for (Buffer<double>* vector : {&even_p_, &odd_p_}) fit(layout, *vector);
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

  if (const std::uint8_t* busy = it.layout().runtime_weights().blocks.busy; busy != nullptr)
    it.layout().run(rec, ClearIdleEntries<Z>{busy, p, it.q.data});
  // On several ranks the loop ends with the preconditioner, whose first message carries the stop test's sums.
  const bool is_rotated = it.layout().share != nullptr;
  const Z* z = nullptr;
  const auto precondition = [&] { z = std::get<const Z*>(it.m.record_for_direction(rec, it.r, recurrence)); };
  if (is_rotated) precondition();
  it.repeat(rec, [&] {
    if (!is_rotated) precondition();                                         // z = M⁻¹r, ρ = r·z
    const NextDirection<Z> next{z, p, recurrence, it.m.fills_ghosts()};      // p = z + βp
    const AnyProduct q = it.a.record_apply_dot(rec, next, it.q, curvature);  // q = Ap, p·q
    if (is_rotated) rec.let_next_sum_wait();
    std::visit(advance, q);  // x += αp, r −= αq, stop test
    if (is_rotated) precondition();
  });
}

}  // namespace graphsolve
