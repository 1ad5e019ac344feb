#pragma once

#include "solver/linalg/csr_view.hpp"
#include "solver/linalg/region_view.hpp"

namespace graphsolve {

/// A matrix with its rows and columns scaled, so that the absolute sum of each is near 1.
struct ScaledMatrix {
  CsrView<double> a;
  const double* row_factors;
  const double* column_factors;
  /// An empty row that the regions know gets a 1 on its diagonal.
  RegionView regions;

  GS_HD double entry(Index row, Index position) const {
    return a.values[position] * row_factors[row] * column_factors[a.columns[position]];
  }
};

}  // namespace graphsolve
