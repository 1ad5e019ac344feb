#pragma once

#include "solver/operators/linear_operator.hpp"
#include "solver/operators/row_kernels.hpp"

namespace graphsolve {

/// The operator given by a `Rows` type (see row_kernels.hpp). It owns no arrays.
template <class Rows>
class RowOperator : public LinearOperator {
 public:
  RowOperator(const Rows& rows, const Extent& extent, bool constant_null_space)
      : RowOperator(rows, extent, Layout{extent.cells()}, constant_null_space) {}
  RowOperator(const Rows& rows, const Extent& extent, const Layout& space, bool constant_null_space)
      : rows_(rows), extent_(extent), space_(space), constant_null_space_(constant_null_space) {}

  const Layout& layout() const override { return space_; }
  bool has_constant_null_space() const override { return constant_null_space_; }

  void apply(Recorder& rec, View<const double> x, View<double> y) const override {
    rec.run(extent_, ApplyRows<Rows>{{rows_}, x, y});
  }
  AnyProduct apply_dot(Recorder& rec, const AnyDirection& p, View<double> q, double* curvature) const override {
    std::visit(
        [&]<class Z>(const NextDirection<Z>& direction) {
          rec.run(extent_, ApplyToDirection<Rows, Z>{{rows_}, direction, q, curvature});
        },
        p);
    if constexpr (IsAppliedAgain<Rows>) {
      return rows_;
    } else {
      return StoredProduct{q.data};
    }
  }
  void residual(Recorder& rec, const ResidualArguments& arguments) const override {
    rec.run(extent_, FreshResidual<Rows>{{rows_}, arguments});
  }
  void diagonal(Recorder& rec, View<double> d) const override {
    rec.run(extent_, ExtractDiagonal<Rows>{{rows_}, d});
  }

 private:
  Rows rows_;
  Extent extent_;
  Layout space_;
  bool constant_null_space_;
};

}  // namespace graphsolve
