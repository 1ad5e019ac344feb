#pragma once

#include "graphs/core/accumulators.hpp"
#include "solver/linalg/hash.hpp"
#include "solver/linalg/csr_view.hpp"

namespace graphsolve {

/// None of these depends on the order of merging.
struct DiagonalSurvey {
  FirstFound zero;
  Tally positive_rows, negative_rows;
  /// Of the diagonal's magnitudes and of their reciprocals, zeros aside.
  Maximum largest, largest_reciprocal;
  /// Of a row's other entries, in absolute sum, over its diagonal.
  Maximum off_diagonal_share;

  GS_HD void merge(const DiagonalSurvey& other) {
    zero.merge(other.zero);
    positive_rows.merge(other.positive_rows);
    negative_rows.merge(other.negative_rows);
    largest.merge(other.largest);
    largest_reciprocal.merge(other.largest_reciprocal);
    off_diagonal_share.merge(other.off_diagonal_share);
  }
};

struct SurveyDiagonal : StoresTotal<DiagonalSurvey> {
  static constexpr const char* name = "survey the diagonal";
  CsrView<double> a;
  /// Takes 1/√|aᵢᵢ|, or 0 for a zero.
  double* inverse_roots;

  GS_HD void operator()(const Cell& row, DiagonalSurvey& survey) const {
    const double diagonal = a.at(row.index, row.index);
    const double size = std::fabs(diagonal);
    inverse_roots[row.index] = size != 0 ? 1 / std::sqrt(size) : 0;
    if (size == 0) {
      survey.zero.merge({row.index, 0});
      return;
    }
    survey.positive_rows.add(diagonal > 0 ? 1 : 0);
    survey.negative_rows.add(diagonal < 0 ? 1 : 0);
    survey.largest.add(size);
    survey.largest_reciprocal.add(1 / size);
    survey.off_diagonal_share.add(a.off_diagonal_sum(row.index) / size);
  }
};

struct ScaledNorms {
  Norm<ReproducibleSum> residual, rhs;

  GS_HD void merge(const ScaledNorms& other) {
    residual.merge(other.residual);
    rhs.merge(other.rhs);
  }
};

/// Of D⁻¹(b − Ax) and D⁻¹b, without the rows whose diagonal is zero.
struct MeasureScaledResidual : StoresTotal<ScaledNorms> {
  static constexpr const char* name = "scaled residual";
  CsrView<double> a;
  const double* b;
  /// Subtracted from b; null for none.
  const double* b_mean;
  const double* x;

  GS_HD void operator()(const Cell& cell, ScaledNorms& norms) const {
    const Index row = cell.index;
    const double diagonal = a.at(row, row);
    if (diagonal == 0) return;
    const double rhs = b[row] - (b_mean != nullptr ? *b_mean : 0);
    const double product =
        sparse_dot(a.values, a.offsets[row], a.offsets[row + 1], 1, [&](Index n) { return x[a.columns[n]]; });
    norms.residual.add((rhs - product) / diagonal);
    norms.rhs.add(rhs / diagonal);
  }
};

struct Asymmetry {
  /// u·Sv − v·Su for two irregular vectors, where S is A scaled to a unit diagonal. Its size is that of S − Sᵀ.
  ReproducibleSum difference;
  Norm<ReproducibleSum> terms;

  GS_HD void merge(const Asymmetry& other) {
    difference.merge(other.difference);
    terms.merge(other.terms);
  }
};

/// Needs no search for mirror images, so rows may be unsorted.
struct MeasureAsymmetry : StoresTotal<Asymmetry> {
  static constexpr const char* name = "measure asymmetry";
  CsrView<double> a;
  /// Null leaves A unscaled.
  const double* inverse_roots;

  GS_HD void operator()(const Cell& row, Asymmetry& found) const {
    const Index i = row.index;
    for (Index n = a.offsets[i]; n < a.offsets[i + 1]; ++n) {
      const Index j = a.columns[n];
      const double entry =
          inverse_roots != nullptr ? a.values[n] * inverse_roots[i] * inverse_roots[j] : a.values[n];
      const double term = entry * (irregular(i) * irregular(j, 1) - irregular(j) * irregular(i, 1));
      found.difference.add(term);
      found.terms.add(term);
    }
  }
};

}  // namespace graphsolve
