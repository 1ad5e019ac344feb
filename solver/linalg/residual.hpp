#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/view.hpp"

namespace graphsolve {

/// What one pass over b − Ax measures.
struct ResidualNorms {
  Norm residual;
  Norm rhs;
  /// ‖ |A||x| ‖. Rounding keeps the residual from falling far below ε times this.
  Norm magnitude;
  Sum residual_sum;

  GS_HD void merge(const ResidualNorms& other) {
    residual.merge(other.residual);
    rhs.merge(other.rhs);
    magnitude.merge(other.magnitude);
    residual_sum.merge(other.residual_sum);
  }
};

struct ResidualArguments {
  View<const double> b;
  /// Subtracted from b; null for none.
  const double* b_mean;
  View<const double> x;
  View<double> r;
  ResidualNorms* norms;
};

}  // namespace graphsolve
