#pragma once

#include "graphs/core/accumulators.hpp"
#include "solver/linalg/box_view.hpp"

namespace graphsolve {

struct RowResidual {
  double value;
  /// What counts towards the norm: in magnitude, at least the value.
  double size;
};

/// What one pass over b − Ax measures.
struct ResidualNorms {
  double residual, rhs;
  /// ‖ |A||x| ‖. Rounding keeps the residual from falling far below ε times this.
  double magnitude;
  double residual_sum;
};

template <class S>
struct ResidualSums {
  Norm<S> residual, rhs, magnitude;
  S residual_sum;

  /// `root` is that of the row's weight.
  GS_HD void add(double root, double weight, const RowResidual& r, double b, double row_magnitude) {
    residual.add(root * r.size);
    rhs.add(root * b);
    magnitude.add(root * row_magnitude);
    residual_sum.add(weight * r.value);
  }
  GS_HD void merge(const ResidualSums& other) {
    residual.merge(other.residual);
    rhs.merge(other.rhs);
    magnitude.merge(other.magnitude);
    residual_sum.merge(other.residual_sum);
  }
  GS_HD ResidualNorms value() const {
    return {residual.value(), rhs.value(), magnitude.value(), residual_sum.value()};
  }
};

/// How far products with an operator may be off beyond the rounding of FP64, as a share of |A||x|.
struct Imprecision {
  double always = 0;
  /// It is in device memory, and may be null. It counts while means are taken out of x.
  const double* of_null_space = nullptr;
};

struct ResidualArguments {
  BoxView<const double> b;
  /// It is subtracted from b, unless it is null.
  const double* b_mean;
  View<const double> x;
  View<double> r;
  ResidualNorms* norms;
};

}  // namespace graphsolve
