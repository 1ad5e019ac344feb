#include "solver/operators/linear_operator.hpp"

#include "solver/operators/row_kernels.hpp"

namespace graphsolve {

bool LinearOperator::has_constant_null_space() const {
  const Singularity& singularity = layout_.singularity;
  return singularity.is_possible &&
         (singularity.flag == nullptr || value_to_host(executor(), singularity.flag) != 0);
}

AnyProduct LinearOperator::record_apply_dot_in_parts(Recorder& rec, const AnyDirection& p, View<double> input,
                                                     View<double> q, double* curvature) const {
  std::visit([&]<class Z>(
                 const NextDirection<Z>& direction) { layout_.run(rec, StoreDirection<Z>{direction, input}); },
             p);
  record_apply(rec, input, q);
  layout_.dot(rec, input, q, curvature);
  return StoredProduct{q.data};
}

}  // namespace graphsolve
