#pragma once

#include "solver/linalg/component.hpp"
#include "solver/linalg/csr_view.hpp"

// The one judgement of a matrix's symmetry and null space, for arrays and files alike.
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

/// What the choice of a method and the plan of a preconditioner depend on.
struct MatrixTraits : RowSurvey {
  Count rows = 0;
  /// To about 1e-10 of the entries, after scaling to a unit diagonal.
  bool symmetric = false;
  /// As it is treated, which a user can override.
  bool constant_null_space = false;
};

/// Refuses values that are not finite, naming their place as a caller does who counts from `index_base`.
void record_survey(Recorder& rec, const CsrView<double>& a, RowSurvey* survey, Verdict* verdict,
                   int index_base = 0);

/// Adds the symmetry to a survey in the executor's memory. It waits.
MatrixTraits find_traits(Executor& executor, const CsrView<double>& a, const RowSurvey* survey);
/// Both steps at once.
MatrixTraits find_traits(Executor& executor, const CsrView<double>& a);

}  // namespace graphsolve
