#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphsolve/matrices.hpp"
#include "solver/linalg/balance.hpp"
#include "solver/linalg/csr_view.hpp"
#include "solver/linalg/hash.hpp"
#include "solver/linalg/numbering.hpp"
#include "solver/linalg/row_survey.hpp"
#include "solver/linalg/verdict.hpp"

// The kernels behind matrix_traits.hpp.
namespace graphsolve {

/// How near the rows come to summing to zero.
struct SumFindings {
  /// A held row is beyond the usual tolerance. A slight sum is within it, but beyond the least error.
  Tally held_rows, slight_surpluses, slight_deficits, empty_rows;
  Maximum largest_error, loose_surplus, loose_deficit;
  /// `slight_rows` adds to `structure` if slight sums are taken for real.
  Signature structure, slight_rows;

  GS_HD void add(Count row, const RowSum& sum, double tolerance) {
    const double surplus = sum.surplus();
    if (sum.is_empty()) {
      empty_rows.add(1);
    } else if (sum.exceeds(tolerance)) {
      held_rows.add(1);
      structure.add(~row - 1);
      if (sum.exceeds(saved_row_error)) return;
      loose_surplus.add(surplus);
      loose_deficit.add(-surplus);
    } else if (sum.exceeds(least_row_error)) {
      slight_surpluses.add(surplus > 0 ? 1 : 0);
      slight_deficits.add(surplus < 0 ? 1 : 0);
      slight_rows.add(~row - 1);
      largest_error.add(std::fabs(surplus));
    }
  }
  GS_HD void merge(const SumFindings& other) {
    held_rows.merge(other.held_rows);
    slight_surpluses.merge(other.slight_surpluses);
    slight_deficits.merge(other.slight_deficits);
    empty_rows.merge(other.empty_rows);
    largest_error.merge(other.largest_error);
    loose_surplus.merge(other.loose_surplus);
    loose_deficit.merge(other.loose_deficit);
    structure.merge(other.structure);
    slight_rows.merge(other.slight_rows);
  }

  /// Rounding has both signs. Slight sums that nearly all have one are a tiny reaction.
  GS_HD bool lean_one_way(Count rows) const {
    const Count all = slight_surpluses.value() + slight_deficits.value();
    const Count rarer = std::min(slight_surpluses.value(), slight_deficits.value());
    return all > std::min<Count>(16, rows / 2) && 8 * rarer < all;
  }

  GS_HD void report(RowSurvey& survey, Count rows, bool is_declared) const {
    survey.rows_sum_to_zero = held_rows.value() == 0 ? 1 : 0;
    survey.tolerance = is_declared ? saved_row_error : assembly_row_error;
    survey.largest_error = std::max(largest_error.value(), 0.0);
    survey.loose_surplus = std::max(loose_surplus.value(), 0.0);
    survey.loose_deficit = std::max(loose_deficit.value(), 0.0);
    survey.empty_rows = empty_rows.value();
    survey.structure = structure;
    if (is_declared || !lean_one_way(rows)) return;
    survey.rows_sum_to_zero = 0;
    survey.tolerance = least_row_error;
    survey.loose_surplus = std::max(survey.loose_surplus, survey.largest_error);
    survey.largest_error = 0;
    survey.structure.merge(slight_rows);
  }
};

/// None of these depends on the order of merging.
struct RowFindings {
  /// A row, and as its value the position of the entry.
  FirstFound not_finite;
  FirstFound zero_diagonal;
  Tally positive_rows, negative_rows;
  ScaleRange diagonals, scales;
  Maximum off_diagonal_share;
  SumFindings sums;
  /// Σ aᵢⱼ·vⱼ for an irregular v. It cancels if every column sums to zero, and otherwise only by chance.
  Balance<ReproducibleSum> columns;

  GS_HD void merge(const RowFindings& other) {
    not_finite.merge(other.not_finite);
    zero_diagonal.merge(other.zero_diagonal);
    positive_rows.merge(other.positive_rows);
    negative_rows.merge(other.negative_rows);
    diagonals.merge(other.diagonals);
    scales.merge(other.scales);
    off_diagonal_share.merge(other.off_diagonal_share);
    sums.merge(other.sums);
    columns.merge(other.columns);
  }
};

struct SurveyRows {
  static constexpr const char* name = "survey the rows";
  using Accumulator = RowFindings;
  CsrView<double> a;
  NullSpace null_space;
  int index_base;
  RowSurvey* survey;
  Verdict* verdict;
  /// They are as in Numbering, and null on a rank that is alone.
  const Count* numbers;
  Count all_rows;

  GS_HD Count number_of(Index row) const { return numbers != nullptr ? numbers[row] : row; }

  GS_HD bool is_declared() const { return null_space == NullSpace::constant; }

  GS_HD void operator()(const Cell& cell, RowFindings& found) const {
    const Index row = cell.index;
    const Count number = number_of(row);
    RowSum sum;
    Balance<> along_columns;
    double others = 0;
    const Index end = a.offsets[row + 1];
    for (Index n = a.offsets[row]; n < end; ++n) {
      const double value = a.values[n];
      if (!std::isfinite(value)) found.not_finite.merge({number, static_cast<double>(n)});
      if (value == 0) found.sums.structure.add((number << 16U) + n);
      sum.add(value, a.columns[n] == row);
      along_columns.add(value * irregular(number_of(a.columns[n])));
      others += a.columns[n] == row ? 0 : std::fabs(value);
    }
    found.sums.add(number, sum, is_declared() ? saved_row_error : assembly_row_error);
    found.columns.sum.add(along_columns.sum.value());
    found.columns.absolute_sum.add(along_columns.absolute_sum.value());
    found.scales.largest.add(others + std::fabs(sum.diagonal));
    if (others != 0) found.scales.add(others + std::fabs(sum.diagonal));
    if (!sum.is_empty() || null_space == NullSpace::none)
      add_diagonal(number, sum.diagonal, a.is_dense(row) ? 0 : others, found);
  }

  GS_HD static void add_diagonal(Count row, double diagonal, double others, RowFindings& found) {
    const double size = std::fabs(diagonal);
    if (size == 0) {
      found.zero_diagonal.merge({row, 0});
      return;
    }
    found.positive_rows.add(diagonal > 0 ? 1 : 0);
    found.negative_rows.add(diagonal < 0 ? 1 : 0);
    found.diagonals.add(size);
    found.off_diagonal_share.add(others / size);
  }

  GS_HD void finish(const RowFindings& found) const {
    RowSurvey all{0,
                  0,
                  found.zero_diagonal.found() ? found.zero_diagonal.index : nowhere,
                  found.positive_rows.value() > 0 && found.negative_rows.value() > 0 ? 1 : 0,
                  found.off_diagonal_share.value(),
                  found.diagonals.value().smallest,
                  found.diagonals.value().largest,
                  found.scales.value()};
    found.sums.report(all, all_rows, is_declared());
    all.is_balanced = all.rows_sum_to_zero != 0 && found.columns.cancels(all.column_tolerance()) ? 1 : 0;
    *survey = all;
    // Only the rank that has the entry can name it.
    if (a.rows == 0 || found.not_finite.index < number_of(0) || found.not_finite.index > number_of(a.rows - 1))
      return;
    const auto position = static_cast<Index>(found.not_finite.value);
    verdict->refuse({Fault::Kind::entry_not_finite,
                     2,
                     {},
                     {found.not_finite.index + index_base, number_of(a.columns[position]) + index_base, 0},
                     a.values[position]});
  }
};

/// 1/√|aᵢᵢ|. It is zero for an empty row, where x is zero and so the column does not matter.
struct InvertDiagonalRoots {
  static constexpr const char* name = "scale to a unit diagonal";
  CsrView<double> a;
  double* inverse_roots;
  /// If it is set, fixed rows get a zero too.
  bool leaves_out_fixed = false;

  GS_HD void operator()(const Cell& row) const {
    const double diagonal = leaves_out_fixed && a.is_fixed(row.index) ? 0 : a.at(row.index, row.index);
    inverse_roots[row.index] = diagonal != 0 ? 1 / std::sqrt(std::fabs(diagonal)) : 0;
  }
};

struct Asymmetry {
  /// u·Sv − v·Su for two irregular vectors, where S is A scaled to a unit diagonal. Its size is that of S − Sᵀ.
  ReproducibleSum difference;
  Norm<ReproducibleSum> terms;
  Maximum largest;

  GS_HD void merge(const Asymmetry& other) {
    difference.merge(other.difference);
    terms.merge(other.terms);
    largest.merge(other.largest);
  }
};

/// It needs no search for mirror images, so rows may be unsorted.
struct MeasureAsymmetry : StoresTotal<Asymmetry> {
  static constexpr const char* name = "measure asymmetry";
  CsrView<double> a;
  /// Null leaves A unscaled.
  const double* inverse_roots;
  Numbering numbering;

  GS_HD void operator()(const Cell& row, Asymmetry& found) const {
    const Index i = row.index;
    Sum difference;
    Norm<> terms;
    for (Index n = a.offsets[i]; n < a.offsets[i + 1]; ++n) {
      const Index j = a.columns[n];
      const double entry =
          inverse_roots != nullptr ? a.values[n] * inverse_roots[i] * inverse_roots[j] : a.values[n];
      const Count u = numbering(i);
      const Count v = numbering(j);
      const double term = entry * (irregular(u) * irregular(v, 1) - irregular(v) * irregular(u, 1));
      difference.add(term);
      terms.add(term);
      found.largest.add(std::fabs(entry));
    }
    found.difference.add(difference.value());
    found.terms.add(terms.value());
  }
};

}  // namespace graphsolve
