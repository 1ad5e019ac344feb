#include "solver/operators/custom_operator.hpp"

#include <fmt/format.h>

#include "solver/linalg/callers_array.hpp"
#include "solver/operators/row_kernels.hpp"
#include "solver/linalg/vector_kernels.hpp"

namespace graphsolve {
namespace {

class CallingOperator final : public LinearOperator {
 public:
  CallingOperator(Executor& executor, const CustomOperator& description)
      : apply_(description.apply),
        singular_(description.has_constant_null_space),
        space_{description.rows},
        input_(executor, description.rows) {
    if (description.diagonal.data == nullptr) return;
    Buffer<double> copy;
    const StridedView<const double> given =
        CallersArray("the diagonal", description.diagonal, size()).readable(executor, copy);
    diagonal_ = Buffer<double>(executor, size());
    run_now(executor, size(), CopyCells{given, StridedView<double>::dense(diagonal_.data(), size())});
  }

  const Layout& layout() const override { return space_; }
  bool has_constant_null_space() const override { return singular_; }

  void apply(Recorder& rec, View<const double> x, View<double> y) const override {
    record_call(rec, "the caller's operator", apply_, x.data, y.data);
  }
  AnyProduct apply_dot(Recorder& rec, const AnyDirection& p, View<double> q, double* curvature) const override {
    return apply_dot_in_parts(rec, *this, p, input_.view(), q, curvature);
  }
  void residual(Recorder& rec, const ResidualArguments& arguments) const override {
    apply(rec, arguments.x, input_.view());
    rec.run(size(), FreshResidual<StoredProduct>{{{input_.data(), diagonal_.data()}}, arguments});
  }
  void diagonal(Recorder& rec, View<double> d) const override {
    if (diagonal_.size() == 0) throw InputError("Jacobi and Chebyshev need the custom operator's diagonal");
    rec.run(size(), Combine{1, diagonal_.view(), 0, d});
  }

 private:
  VectorFunction apply_;
  bool singular_;
  Layout space_;
  Buffer<double> input_, diagonal_;
};

}  // namespace

AnyProduct apply_dot_in_parts(Recorder& rec, const LinearOperator& a, const AnyDirection& p, View<double> input,
                              View<double> q, double* curvature) {
  std::visit([&]<class Z>(
                 const NextDirection<Z>& direction) { rec.run(a.size(), StoreDirection<Z>{direction, input}); },
             p);
  a.apply(rec, input, q);
  rec.run(a.size(), DotProduct{input, q, curvature});
  return StoredProduct{q.data};
}

void record_call(Recorder& rec, std::string name, const VectorFunction& function, const double* in,
                 double* out) {
  // By reference, so that a function with state is not copied for every step.
  rec.call(std::move(name),
           [&function, in, out](void* stream) { function(in, out, static_cast<StreamHandle>(stream)); });
}

std::unique_ptr<LinearOperator> make_custom_operator(Executor& executor, const CustomOperator& description) {
  if (!description.apply) throw InputError("a custom operator needs its apply function");
  if (description.rows < 1 || description.rows > max_kernel_cells) {
    throw InputError(
        fmt::format("the operator has {} rows; 1 to {} are allowed", description.rows, max_kernel_cells));
  }
  return std::make_unique<CallingOperator>(executor, description);
}

}  // namespace graphsolve
