#include "solver/iterative/preconditioner.hpp"

#include <fmt/format.h>

#include "solver/linalg/custom_operator.hpp"
#include "solver/linalg/vector_kernels.hpp"

namespace graphsolve {

void JacobiPreconditioner::refresh(const LinearOperator& a) {
  for (Buffer<double>* vector : {&inverse_diagonal_, &z_}) a.space().fit(executor_, *vector);
  run_now(executor_, [&](Recorder& rec) { a.diagonal(rec, inverse_diagonal_.view()); });
  const FirstFound zero = find_zero_(a.size(), Invert{{}, inverse_diagonal_.view()});
  const bool nothing_to_solve = a.size() == 1 && a.has_constant_null_space();
  if (zero.found() && !nothing_to_solve) {
    throw InputError(fmt::format("Jacobi divides by the diagonal, which is zero in row {} (counting from 1)",
                                 zero.index + 1));
  }
}

void CustomPreconditioner::refresh(const LinearOperator& a, VectorFunction apply) {
  a.space().fit(executor_, z_);
  apply_ = std::move(apply);
}

Preconditioned CustomPreconditioner::apply_dot(Recorder& rec, View<double> r, double* rho) const {
  record_call(rec, "the caller's preconditioner", apply_, r.data, z_.data());
  rec.run(r.size, DotProduct{r, z_.view(), rho});
  return z_.data();
}

}  // namespace graphsolve
