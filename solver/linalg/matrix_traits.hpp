#pragma once

#include "graphsolve/matrices.hpp"
#include "solver/linalg/component.hpp"
#include "solver/linalg/row_survey.hpp"
#include "solver/linalg/share.hpp"

// The one judgement of a matrix's symmetry and null space, for arrays and files alike.
namespace graphsolve {

/// What the choice of a method and the plan of a preconditioner depend on.
struct MatrixTraits : RowSurvey {
  /// It counts the rows of all ranks.
  Count rows = 0;
  /// Symmetry is judged to about 1e-10 of the entries, after scaling to a unit diagonal.
  bool symmetric = false;
  /// It says how the matrix is treated, which a user can override.
  bool constant_null_space = false;
  /// The matrix is scaled to a unit diagonal, if that has no zero. No entry is then above 1 in a definite
  /// matrix.
  double largest_scaled_entry = 0;
  /// This leaves out the rows that have only a diagonal and their columns, which codes often leave in.
  bool symmetric_among_free_rows = false;
};

/// Refuses values that are not finite, naming their place as a caller does who counts from `index_base`.
void record_survey(Recorder& rec, const CsrView<double>& a, NullSpace null_space, RowSurvey* survey,
                   Verdict* verdict, int index_base = 0, const Share* share = nullptr);

/// Adds the symmetry to a survey in the executor's memory. It waits for the device.
MatrixTraits find_traits(Executor& executor, const CsrView<double>& a, const RowSurvey* survey,
                         const Share* share = nullptr);
/// This one makes the survey too.
MatrixTraits find_traits(Executor& executor, const CsrView<double>& a);

}  // namespace graphsolve
