#include "solver/linalg/matrix_traits.hpp"

#include "solver/linalg/layout.hpp"
#include "solver/linalg/traits_kernels.hpp"

namespace graphsolve {

void record_survey(Recorder& rec, const CsrView<double>& a, NullSpace null_space, RowSurvey* survey,
                   Verdict* verdict, int index_base, const Share* share) {
  const Layout rows{.size = a.rows, .share = share};
  rows.reduce(rec, SurveyRows{a, null_space, index_base, survey, verdict, rows.numbering().numbers,
                              rows.global_size()});
}

MatrixTraits find_traits(Executor& executor, const CsrView<double>& a, const RowSurvey* survey,
                         const Share* share) {
  const Layout layout{.size = a.rows, .share = share};
  const RowSurvey rows = value_to_host(executor, survey);
  const Buffer<double> inverse_roots(executor, rows.has_zero_diagonal() ? 0 : a.width);
  const auto measure = [&](bool leaves_out_fixed) {
    run_now(executor, [&](Recorder& rec) {
      if (rows.has_zero_diagonal()) return;
      layout.run(rec, InvertDiagonalRoots{a, inverse_roots.data(), leaves_out_fixed});
      if (share != nullptr) share->halo.record(rec, inverse_roots.data());
    });
    return layout.measure(executor, MeasureAsymmetry{{}, a, inverse_roots.data(), layout.numbering()});
  };
  const auto is_slight = [](const Asymmetry& found) {
    return std::fabs(found.difference.value()) <= 1e-10 * found.terms.value();
  };
  const Asymmetry asymmetry = measure(false);
  const bool symmetric = is_slight(asymmetry);
  return {rows,
          layout.global_size(),
          symmetric,
          rows.is_balanced != 0,
          asymmetry.largest.value(),
          symmetric || (!rows.has_zero_diagonal() && is_slight(measure(true)))};
}

MatrixTraits find_traits(Executor& executor, const CsrView<double>& a) {
  const Buffer<RowSurvey> survey(executor, 1);
  run_judged(executor, [&](Recorder& rec, Verdict* verdict) {
    record_survey(rec, a, NullSpace::automatic, survey.data(), verdict);
  });
  return find_traits(executor, a, survey.data());
}

}  // namespace graphsolve
