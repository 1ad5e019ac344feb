#include "solver/iterative/preconditioner.hpp"

#include <fmt/format.h>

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

}  // namespace graphsolve
