#pragma once

#include "graphs/core/accumulators.hpp"
#include "solver/linalg/csr_view.hpp"

// The kernels that look for the slow mode of a matrix whose unknowns have scales of their own.
namespace graphsolve {

/// A Jacobi sweep on A·x = 0, divided by absolute row sums as the smoother's are.
struct RelaxMode {
  static constexpr const char* name = "relax the mode";
  CsrView<double> a;
  /// 1/√|aᵢᵢ|
  const double* inverse_roots;
  double sign;
  const double* x;
  double* next;

  GS_HD void operator()(const Cell& cell) const {
    const Index row = cell.index;
    double product = 0;
    double size = 0;
    for (Index n = a.begin(row); n < a.end(row); ++n) {
      product = std::fma(a.values[n], x[a.columns[n]], product);
      size = std::fma(std::fabs(a.values[n]), inverse_roots[a.columns[n]], size);
    }
    next[row] = size != 0 ? x[row] - sign * inverse_roots[row] * (product / size) : 0;
  }
};

struct MeasureMode : StoresTotal<Maximum> {
  static constexpr const char* name = "measure the mode";
  CsrView<double> a;
  const double* mode;

  GS_HD void operator()(const Cell& row, Maximum& largest) const {
    largest.add(std::fabs(mode[row.index]) * std::sqrt(std::fabs(a.at(row.index, row.index))));
  }
};

}  // namespace graphsolve
