#pragma once

#include "graphs/core/recorder.hpp"
#include "solver/operators/direction.hpp"
#include "solver/operators/product.hpp"
#include "solver/operators/residual.hpp"
#include "solver/linalg/layout.hpp"

namespace graphsolve {

/// A square matrix, however it is stored. Its functions record kernels; pointers are to device memory.
class LinearOperator {
 public:
  virtual ~LinearOperator() = default;

  /// Symmetry, dot products and norms refer to its inner product.
  virtual const Layout& layout() const = 0;
  Count size() const { return layout().size; }

  /// Whether constants are in the null space of A and of its transpose.
  virtual bool has_constant_null_space() const = 0;

  /// y = Ax
  virtual void apply(Recorder& rec, View<const double> x, View<double> y) const = 0;

  /// Stores the new direction p and `*curvature` = p·Ap. Returns where to get Ap from, which may be q.
  virtual AnyProduct apply_dot(Recorder& rec, const AnyDirection& p, View<double> q,
                               double* curvature) const = 0;

  /// r = b − Ax, with its norms.
  virtual void residual(Recorder& rec, const ResidualArguments& arguments) const = 0;

  virtual void diagonal(Recorder& rec, View<double> d) const = 0;
};

}  // namespace graphsolve
