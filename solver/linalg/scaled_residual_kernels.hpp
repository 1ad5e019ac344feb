#pragma once

#include "graphs/core/accumulators.hpp"
#include "solver/linalg/box_view.hpp"
#include "solver/linalg/csr_view.hpp"
#include "solver/linalg/region_view.hpp"

namespace graphsolve {

struct ScaledNorms {
  Norm<ReproducibleSum> residual, rhs;

  GS_HD void merge(const ScaledNorms& other) {
    residual.merge(other.residual);
    rhs.merge(other.rhs);
  }
};

/// Measures the norms of D⁻¹(b − Ax) and D⁻¹b, without the rows whose diagonal is zero.
struct MeasureScaledResidual : StoresTotal<ScaledNorms> {
  static constexpr const char* name = "scaled residual";
  CsrView<double> a;
  BoxView<const double> b;
  /// It is subtracted from b, unless it is null.
  const double* b_mean;
  RegionView regions;
  const double* x;

  GS_HD void operator()(const Cell& cell, ScaledNorms& norms) const {
    const Index row = cell.index;
    const double diagonal = a.at(row, row);
    if (diagonal == 0) return;
    const double rhs = regions.balanced(row, b[row] - (b_mean != nullptr ? *b_mean : 0));
    const double product =
        sparse_dot(a.values, a.offsets[row], a.offsets[row + 1], 1, [&](Index n) { return x[a.columns[n]]; });
    norms.residual.add((rhs - product) / diagonal);
    norms.rhs.add(rhs / diagonal);
  }
};

}  // namespace graphsolve
