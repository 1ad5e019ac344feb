#include "solver/krylov/preconditioner.hpp"

#include "solver/operators/custom_operator.hpp"
#include "solver/linalg/matrix_traits.hpp"
#include "solver/linalg/vector_kernels.hpp"

namespace graphsolve {

void invert_diagonal(Executor& executor, const LinearOperator& a, View<double> inverse,
                     const HostReduction<FirstFound>& find_zero, const char* needed_by) {
  run_now(executor, [&](Recorder& rec) { a.diagonal(rec, inverse); });
  const FirstFound zero = find_zero(a.size(), Invert{{}, inverse});
  const bool nothing_to_solve = a.size() == 1 && a.has_constant_null_space();
  if (zero.found() && !nothing_to_solve) require_diagonal(zero.index, needed_by);
}

void JacobiPreconditioner::refresh(const LinearOperator& a) {
  for (Buffer<double>* vector : {&inverse_diagonal_, &z_}) a.layout().fit(executor_, *vector);
  invert_diagonal(executor_, a, inverse_diagonal_.view(), find_zero_, "Jacobi");
}

void CustomPreconditioner::refresh(const LinearOperator& a, VectorFunction apply) {
  a.layout().fit(executor_, z_);
  apply_ = std::move(apply);
}

Preconditioned CustomPreconditioner::apply_dot(Recorder& rec, View<double> r, double* rho) const {
  record_call(rec, "the caller's preconditioner", apply_, r.data, z_.data());
  rec.run(r.size, DotProduct{r, z_.view(), rho});
  return z_.data();
}

}  // namespace graphsolve
