#include "solver/linalg/matrix_traits.hpp"

#include <fmt/format.h>

#include "graphs/core/buffer.hpp"
#include "solver/linalg/traits_kernels.hpp"

namespace graphsolve {

MatrixTraits find_traits(Executor& executor, const CsrView<double>& a, bool constant_null_space) {
  const Buffer<double> inverse_roots(executor, a.rows);
  const DiagonalSurvey diagonal =
      HostReduction<DiagonalSurvey>(executor)(a.rows, SurveyDiagonal{{}, a, inverse_roots.data()});
  const Asymmetry asymmetry = HostReduction<Asymmetry>(executor)(
      a.rows, MeasureAsymmetry{{}, a, diagonal.zero.found() ? nullptr : inverse_roots.data()});
  return {.rows = a.rows,
          .constant_null_space = constant_null_space,
          .symmetric = std::fabs(asymmetry.difference.value()) <= 1e-10 * asymmetry.terms.value(),
          .zero_diagonal_row = diagonal.zero.found() ? std::optional(diagonal.zero.index) : std::nullopt,
          .diagonal_has_both_signs = diagonal.positive_rows.value() > 0 && diagonal.negative_rows.value() > 0,
          .off_diagonal_share = diagonal.off_diagonal_share.value(),
          .smallest_diagonal = 1 / diagonal.largest_reciprocal.value(),
          .largest_diagonal = diagonal.largest.value()};
}

void require_diagonal(std::optional<Count> zero_row, const char* needed_by) {
  if (!zero_row) return;
  throw InputError(fmt::format("{} divides by the diagonal, which is zero in row {} (counting from 1)",
                               needed_by, *zero_row + 1));
}

}  // namespace graphsolve
