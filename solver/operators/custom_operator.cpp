#include "solver/operators/custom_operator.hpp"

#include <fmt/format.h>

#include "solver/linalg/vector_kernels.hpp"
#include "solver/operators/grid/refresh_kernels.hpp"
#include "solver/operators/row_kernels.hpp"

namespace graphsolve {

void record_call(Recorder& rec, std::string name, const VectorFunction& function, const double* in,
                 double* out) {
  // The function is held by reference, so that one with state is not copied for every step.
  rec.call(std::move(name),
           [&function, in, out](void* stream) { function(in, out, static_cast<StreamHandle>(stream)); });
}

void CallingOperator::plan(const CustomOperator& description) {
  if (!description.apply) throw InputError("a custom operator needs its apply function");
  if (description.rows < 1 || description.rows > max_kernel_cells) {
    throw InputError(
        fmt::format("the operator has {} rows; 1 to {} are allowed", description.rows, max_kernel_cells));
  }
  const InputArray diagonal = input_of(description.diagonal);
  Buffer<std::byte> copy;
  if (diagonal.data != nullptr)
    callers_diagonal_ = CallersArray("the diagonal", diagonal, description.rows, 1).readable(executor(), copy);
  can_refresh_ = copy.size() == 0;
  apply_ = description.apply;
  set_layout({.size = description.rows, .singularity = {description.has_constant_null_space}});
  input_.ensure_size(executor(), size());
  diagonal_.ensure_size(executor(), diagonal.data != nullptr ? size() : 0);
  refresh();
}

void CallingOperator::record_refresh(Recorder& rec, Verdict* verdict) const {
  if (!has_diagonal()) return;
  const Fault fault{Fault::Kind::cell_not_finite, 1, "the diagonal"};
  rec.run(size(), CheckCells{Lattice(size(), {}), {callers_diagonal_}, fault, verdict});
  record_copy(rec, size(), {callers_diagonal_, StridedView<double>::dense(diagonal_.data(), size())});
}

void CallingOperator::record_apply(Recorder& rec, View<const double> x, View<double> y) const {
  record_call(rec, "the caller's operator", apply_, x.data, y.data);
}

AnyProduct CallingOperator::record_apply_dot(Recorder& rec, const AnyDirection& p, View<double> q,
                                             double* curvature) const {
  return record_apply_dot_in_parts(rec, p, input_.view(), q, curvature);
}

void CallingOperator::record_residual(Recorder& rec, const ResidualArguments& arguments) const {
  record_apply(rec, arguments.x, input_.view());
  layout().reduce(rec, FreshResidual<StoredProduct>{{{input_.data(), diagonal_.data()}}, arguments});
}

const RowScales* CallingOperator::record_row_scales(Recorder& rec, RowScales* place) const {
  if (!has_diagonal()) return nullptr;
  // The diagonal stands in for the rows' products with ones.
  layout().reduce(rec, MeasureRowScales<StoredProduct>{{{diagonal_.data()}}, place});
  return place;
}

void CallingOperator::record_diagonal(Recorder& rec, View<double> d) const {
  if (!has_diagonal()) throw InputError("Jacobi and Chebyshev need the custom operator's diagonal");
  layout().run(rec, Combine{1, diagonal_.view(), 0, d});
}

}  // namespace graphsolve
