#pragma once

#include <optional>

#include "graphs/core/executor.hpp"
#include "solver/linalg/csr_view.hpp"

namespace graphsolve {

/// What the choice of a method and the building of a preconditioner depend on.
struct MatrixTraits {
  Count rows = 0;
  bool constant_null_space = false;
  /// To about 1e-10 of the entries, after scaling to a unit diagonal.
  bool symmetric = false;
  /// The first, counting from 0.
  std::optional<Count> zero_diagonal_row{};
  bool diagonal_has_both_signs = false;
  /// The largest absolute sum of a row's other entries, over its diagonal.
  double off_diagonal_share = 0;
  /// Magnitudes, zeros aside.
  double smallest_diagonal = 0;
  double largest_diagonal = 0;
};

MatrixTraits find_traits(Executor& executor, const CsrView<double>& a, bool constant_null_space);

/// Throws InputError, naming the row, if the diagonal has a zero.
void require_diagonal(std::optional<Count> zero_row, const char* needed_by);

}  // namespace graphsolve
