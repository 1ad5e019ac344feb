#include "solver/preconditioners/chebyshev.hpp"

#include "solver/preconditioners/chebyshev_kernels.hpp"
#include "solver/linalg/vector_kernels.hpp"

namespace graphsolve {

void ChebyshevPreconditioner::refresh(const LinearOperator& a, int degree) {
  a_ = &a;
  degree_ = degree;
  for (Buffer<double>* vector : {&factors_, &z_, &d_, &q_}) a.layout().fit(executor_, *vector);
  invert_diagonal(executor_, a, factors_.view(), HostReduction<FirstFound>(executor_), "Chebyshev");
  largest_eigenvalue_ = estimate_largest_eigenvalue();
  run_now(executor_, a.size(), Combine{4 / (3 * largest_eigenvalue_), factors_.view(), 0, factors_.view()});
}

double ChebyshevPreconditioner::estimate_largest_eigenvalue() const {
  // The power iteration comes from below, and is within about 3% after these steps.
  constexpr int steps = 20;
  constexpr double margin = 1.1;
  const HostReduction<Norm<ReproducibleSum>> measure(executor_);
  const auto step = [&](const double* q, double scale) {
    const RuntimeWeights weights = RuntimeWeights::of(a_->layout().weights);
    return measure(a_->size(), PowerStep{{}, weights, factors_.data(), q, scale, z_.data()}).value();
  };
  double norm = step(nullptr, 1);
  for (int n = 0; n < steps && std::isnormal(norm); ++n) {
    run_now(executor_, [&](Recorder& rec) { a_->apply(rec, z_.view(), q_.view()); });
    norm = step(q_.data(), 1 / norm);
  }
  // The eigenvalues of D⁻¹A average 1.
  return margin * (std::isnormal(norm) ? std::max(norm, 1.0) : 1);
}

Preconditioned ChebyshevPreconditioner::apply_dot(Recorder& rec, View<double> r, double* rho) const {
  const RuntimeWeights weights = RuntimeWeights::of(a_->layout().weights);
  for (int k = 1; k < degree_; ++k) {
    const double keep = (2.0 * k - 1) / (2 * k + 3);
    const double gain = (6.0 * k + 3) / (2 * k + 3);
    a_->apply(rec, z_.view(), q_.view());
    rec.run(r.size, ChebyshevStep{weights, keep, gain, factors_.data(), r.data, q_.data(),
                                  k == 1 ? z_.data() : d_.data(), d_.data(), z_.data(), rho});
  }
  return z_.data();
}

}  // namespace graphsolve
