#pragma once

#include "solver/linalg/csr_view.hpp"

namespace graphsolve {

/// What one pass over a matrix's rows finds. Kernels read it in device memory.
struct RowSurvey {
  /// Every row sums to zero, to 1e-13 of its absolute sum. If the columns do too, the matrix is balanced, and
  /// constants are in the null space of it and of its transpose.
  Flag rows_sum_to_zero = 0;
  Flag is_balanced = 0;
  /// The first, counting from 0.
  Index zero_diagonal_row = nowhere;
  bool diagonal_has_both_signs = false;
  /// The largest absolute sum of a row's other entries, over its diagonal.
  double off_diagonal_share = 0;
  /// Magnitudes, zeros aside.
  double smallest_diagonal = 0;
  double largest_diagonal = 0;

  GS_HD bool has_zero_diagonal() const { return zero_diagonal_row != nowhere; }
};

}  // namespace graphsolve
