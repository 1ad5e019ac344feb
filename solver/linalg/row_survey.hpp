#pragma once

#include "solver/linalg/row_scales.hpp"
#include "solver/linalg/row_sums.hpp"

namespace graphsolve {

/// What one pass over a matrix's rows finds. Kernels read it in device memory.
struct RowSurvey {
  /// Every row sums to zero, to `tolerance`. If the columns do too, the matrix is balanced, and constants are
  /// in the null space of it and of its transpose.
  Flag rows_sum_to_zero = 0;
  Flag is_balanced = 0;
  /// The first row with a zero diagonal, counting from 0. Empty rows count only if there is to be no null
  /// space.
  Count zero_diagonal_row = nowhere;
  Flag diagonal_has_both_signs = 0;
  /// The largest absolute sum of a row's other entries, over its diagonal.
  double off_diagonal_share = 0;
  /// These are magnitudes, and leave out zeros.
  double smallest_diagonal = 0;
  double largest_diagonal = 0;
  /// The smallest leaves out the rows that have only a diagonal, which any method solves at once.
  RowScales scales{};

  /// The share of a row's absolute sum up to which its sum counts as zero, and the largest that does count.
  double tolerance = 0;
  double largest_error = 0;
  /// The largest shares of either sign that are above the tolerance, but could come from saving few digits.
  double loose_surplus = 0;
  double loose_deficit = 0;
  Count empty_rows = 0;
  /// It changes with all that sealed regions depend on: which entries are zero, and which rows sum to zero.
  Signature structure{};

  GS_HD bool has_zero_diagonal() const { return zero_diagonal_row != nowhere; }
  /// Columns cannot be expected to cancel better than rows.
  GS_HD double column_tolerance() const {
    return largest_error > assembly_row_error ? largest_error : assembly_row_error;
  }
};

}  // namespace graphsolve
