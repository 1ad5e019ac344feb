#pragma once

#include <numbers>

#include "solver/linalg/csr_view.hpp"
#include "solver/linalg/region_view.hpp"

// The kernels that set up the two systems of left_null_vector.cpp.
namespace graphsolve {

/// If A is a symmetric matrix with scaled rows, wᵢ·aᵢⱼ = wⱼ·aⱼᵢ on every link. These are the normal equations
/// of that for log w, in A's pattern. A row outside the regions stays empty.
struct ListLogWeightRows {
  static constexpr const char* name = "equations for the logarithms of weights";
  CsrView<double> a;
  RegionView regions;
  double* values;
  double* b;

  GS_HD void operator()(const Cell& cell) const {
    const Index i = cell.index;
    const bool takes_part = regions.region_of(i) != nullptr && a.at(i, i) != 0;
    double links = 0;
    double logarithms = 0;
    Index diagonal = nowhere;
    for (Index n = a.begin(i); n < a.end(i); ++n) {
      const Index j = a.columns[n];
      values[n] = 0;
      if (j == i) diagonal = n;
      if (j == i || !takes_part || a.at(j, j) == 0 || is_repeat(i, n)) continue;
      const double ratio = a.at(j, i) / a.at(i, j);
      if (!(ratio > 0) || !std::isfinite(ratio)) continue;
      values[n] = -1;
      links += 1;
      logarithms += logarithm(ratio);
    }
    if (diagonal != nowhere) values[diagonal] = links;
    b[i] = logarithms;
  }

  GS_HD bool is_repeat(Index row, Index position) const {
    for (Index n = a.begin(row); n < position; ++n) {
      if (a.columns[n] == a.columns[position]) return true;
    }
    return false;
  }

  /// Maths libraries differ in the last bit, and this series does not.
  GS_HD static double logarithm(double value) {
    int exponent = 0;
    const double fraction = std::frexp(value, &exponent);
    const double s = (fraction - 1) / (fraction + 1);
    double sum = 0;
    for (int n = 35; n > 0; n -= 2) sum = sum * s * s + 1.0 / n;
    return 2 * s * sum + exponent * std::numbers::ln2;
  }
};

/// w = exp(w), within a range that leaves room for products.
struct Exponentiate {
  static constexpr const char* name = "weights from their logarithms";
  double* w;

  GS_HD void operator()(const Cell& cell) const {
    const double value = std::clamp(w[cell.index], -200.0, 200.0);
    const double doublings = std::floor(value / std::numbers::ln2);
    const double rest = value - doublings * std::numbers::ln2;
    double sum = 1;
    for (int n = 18; n > 0; --n) sum = 1 + sum * rest / n;
    w[cell.index] = std::ldexp(sum, static_cast<int>(doublings));
  }
};

/// Aᵀ·diag(w)·u = 0 in the regions, with u = 1 in the first row of each. Every row has a unit diagonal, so that
/// the tolerance means the same in all. A row outside the regions stays empty.
struct ListCorrectionRows {
  static constexpr const char* name = "equations for a correction of weights";
  CsrView<double> a;
  /// Its rows are sorted.
  PatternView transposed;
  RegionView regions;
  const double* w;
  double* values;
  double* b;
  double* u;

  GS_HD void operator()(const Cell& cell) const {
    const Index j = cell.index;
    const Region* region = regions.region_of(j);
    const bool is_pinned = region != nullptr && region->first_entry == j;
    const double diagonal = region != nullptr ? w[j] * a.at(j, j) : 0;
    for (Index n = transposed.begin(j); n < transposed.end(j); ++n) {
      const Index i = transposed.columns[n];
      const bool is_repeat = n > transposed.begin(j) && transposed.columns[n - 1] == i;
      const double entry = i == j && is_pinned ? 2 : w[i] * a.at(i, j) / diagonal;
      values[n] = diagonal != 0 && !is_repeat ? entry : 0;
    }
    b[j] = is_pinned ? 1 : 0;
    u[j] = 1;
  }
};

/// A weight stays positive, so that a later correction can still divide by it.
struct CorrectWeights {
  static constexpr const char* name = "correct the weights";
  RegionView regions;
  const double* u;
  double* w;

  GS_HD void operator()(const Cell& cell) const {
    const bool is_sealed = regions.region_of(cell.index) != nullptr;
    w[cell.index] = is_sealed ? w[cell.index] * std::max(std::fabs(u[cell.index]), 1e-17) : 1;
  }
};

}  // namespace graphsolve
