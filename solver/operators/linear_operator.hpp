#pragma once

#include "solver/linalg/component.hpp"
#include "solver/linalg/layout.hpp"
#include "solver/linalg/row_scales.hpp"
#include "solver/operators/direction.hpp"
#include "solver/operators/product.hpp"
#include "solver/operators/residual.hpp"

namespace graphsolve {

/// A square matrix, however it is stored. `record_apply` is y = Ax. Pointers are to device memory.
class LinearOperator : public Component {
 public:
  using Component::Component;

  /// Symmetry, dot products and norms refer to its inner product.
  const Layout& layout() const { return layout_; }
  Count size() const { return layout_.size; }
  /// How many axes the arrays that callers hand over have.
  virtual int dimensions() const { return 1; }
  /// The answer is for the present values, so it may wait for the device.
  bool has_constant_null_space() const;
  /// Whether `record_refresh` may be used: the arrays that it reads are where kernels can reach them.
  virtual bool can_refresh() const = 0;
  virtual bool has_diagonal() const { return true; }
  /// What boundary values add to a caller's b. It is null if they add nothing.
  virtual const double* added_to_b() const { return nullptr; }
  virtual Imprecision imprecision() const { return {}; }
  /// Records what it takes to measure the rows' scales into `place`, and returns where they will be. It returns
  /// null if the rows are alike, or cannot be seen.
  virtual const RowScales* record_row_scales(Recorder& rec, RowScales* place) const = 0;

  /// Stores the new direction p and `*curvature` = p·Ap. It returns where to get Ap from, which may be q.
  virtual AnyProduct record_apply_dot(Recorder& rec, const AnyDirection& p, View<double> q,
                                      double* curvature) const = 0;
  /// r = b − Ax, with its norms.
  virtual void record_residual(Recorder& rec, const ResidualArguments& arguments) const = 0;
  virtual void record_diagonal(Recorder& rec, View<double> d) const = 0;

 protected:
  void set_layout(const Layout& layout) { layout_ = layout; }
  /// `record_apply_dot` for an operator that needs its input in one fixed array.
  AnyProduct record_apply_dot_in_parts(Recorder& rec, const AnyDirection& p, View<double> input, View<double> q,
                                       double* curvature) const;

 private:
  Layout layout_;
};

}  // namespace graphsolve
