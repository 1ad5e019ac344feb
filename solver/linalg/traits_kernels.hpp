#pragma once

#include "graphs/core/accumulators.hpp"
#include "solver/linalg/balance.hpp"
#include "solver/linalg/csr_view.hpp"
#include "solver/linalg/hash.hpp"
#include "solver/linalg/row_survey.hpp"
#include "solver/linalg/verdict.hpp"

namespace graphsolve {

/// None of these depends on the order of merging.
struct RowFindings {
  /// A row, and as its value the position of the entry.
  FirstFound not_finite;
  FirstFound zero_diagonal;
  Tally positive_rows, negative_rows, unbalanced_rows;
  /// Of the diagonal's magnitudes and of their reciprocals, zeros aside.
  Maximum largest, largest_reciprocal;
  Maximum off_diagonal_share;
  /// Σ aᵢⱼ·vⱼ for an irregular v. It cancels if every column sums to zero, and otherwise only by chance.
  Balance<ReproducibleSum> columns;

  GS_HD void merge(const RowFindings& other) {
    not_finite.merge(other.not_finite);
    zero_diagonal.merge(other.zero_diagonal);
    positive_rows.merge(other.positive_rows);
    negative_rows.merge(other.negative_rows);
    unbalanced_rows.merge(other.unbalanced_rows);
    largest.merge(other.largest);
    largest_reciprocal.merge(other.largest_reciprocal);
    off_diagonal_share.merge(other.off_diagonal_share);
    columns.merge(other.columns);
  }
};

struct SurveyRows {
  static constexpr const char* name = "survey the rows";
  using Accumulator = RowFindings;
  CsrView<double> a;
  int index_base;
  RowSurvey* survey;
  Verdict* verdict;

  GS_HD void operator()(const Cell& cell, RowFindings& found) const {
    const Index row = cell.index;
    // One thread sums a row, so plain sums have the same bits everywhere.
    Balance<> along_row;
    Balance<> along_columns;
    double diagonal = 0;
    double others = 0;
    const Index end = a.offsets[row + 1];
    for (Index n = a.offsets[row]; n < end; ++n) {
      const double value = a.values[n];
      if (!std::isfinite(value)) found.not_finite.merge({row, static_cast<double>(n)});
      along_row.add(value);
      along_columns.add(value * irregular(a.columns[n]));
      diagonal += a.columns[n] == row ? value : 0;
      others += a.columns[n] == row ? 0 : std::fabs(value);
    }
    found.unbalanced_rows.add(along_row.cancels() ? 0 : 1);
    found.columns.sum.add(along_columns.sum.value());
    found.columns.absolute_sum.add(along_columns.absolute_sum.value());
    add_diagonal(row, diagonal, a.is_dense(row) ? 0 : others, found);
  }

  GS_HD static void add_diagonal(Index row, double diagonal, double others, RowFindings& found) {
    const double size = std::fabs(diagonal);
    if (size == 0) {
      found.zero_diagonal.merge({row, 0});
      return;
    }
    found.positive_rows.add(diagonal > 0 ? 1 : 0);
    found.negative_rows.add(diagonal < 0 ? 1 : 0);
    found.largest.add(size);
    found.largest_reciprocal.add(1 / size);
    found.off_diagonal_share.add(others / size);
  }

  GS_HD void finish(const RowFindings& found) const {
    const bool rows_cancel = found.unbalanced_rows.value() == 0;
    *survey = {rows_cancel ? 1 : 0,
               rows_cancel && found.columns.cancels() ? 1 : 0,
               found.zero_diagonal.found() ? static_cast<Index>(found.zero_diagonal.index) : nowhere,
               found.positive_rows.value() > 0 && found.negative_rows.value() > 0,
               found.off_diagonal_share.value(),
               1 / found.largest_reciprocal.value(),
               found.largest.value()};
    if (!found.not_finite.found()) return;
    const auto position = static_cast<Index>(found.not_finite.value);
    verdict->refuse({Fault::Kind::entry_not_finite,
                     2,
                     nullptr,
                     {found.not_finite.index + index_base, Count{a.columns[position]} + index_base, 0},
                     a.values[position]});
  }
};

/// 1/√|aᵢᵢ|
struct InvertDiagonalRoots {
  static constexpr const char* name = "scale to a unit diagonal";
  CsrView<double> a;
  double* inverse_roots;

  GS_HD void operator()(const Cell& row) const {
    inverse_roots[row.index] = 1 / std::sqrt(std::fabs(a.at(row.index, row.index)));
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
    Sum difference;
    Norm<> terms;
    for (Index n = a.offsets[i]; n < a.offsets[i + 1]; ++n) {
      const Index j = a.columns[n];
      const double entry =
          inverse_roots != nullptr ? a.values[n] * inverse_roots[i] * inverse_roots[j] : a.values[n];
      const double term = entry * (irregular(i) * irregular(j, 1) - irregular(j) * irregular(i, 1));
      difference.add(term);
      terms.add(term);
    }
    found.difference.add(difference.value());
    found.terms.add(terms.value());
  }
};

}  // namespace graphsolve
