#include "solver/linalg/matrix_traits.hpp"

#include "solver/linalg/traits_kernels.hpp"

namespace graphsolve {

void record_survey(Recorder& rec, const CsrView<double>& a, NullSpace null_space, RowSurvey* survey,
                   Verdict* verdict, int index_base) {
  rec.run(a.rows, SurveyRows{a, null_space, index_base, survey, verdict});
}

MatrixTraits find_traits(Executor& executor, const CsrView<double>& a, const RowSurvey* survey) {
  const RowSurvey rows = to_host(executor, View<const RowSurvey>{survey, 1}).front();
  const Buffer<double> inverse_roots(executor, rows.has_zero_diagonal() ? 0 : a.rows);
  run_now(executor, inverse_roots.size(), InvertDiagonalRoots{a, inverse_roots.data()});
  const Asymmetry asymmetry =
      HostReduction<Asymmetry>(executor)(a.rows, MeasureAsymmetry{{}, a, inverse_roots.data()});
  return {rows, a.rows, std::fabs(asymmetry.difference.value()) <= 1e-10 * asymmetry.terms.value(),
          rows.is_balanced != 0};
}

MatrixTraits find_traits(Executor& executor, const CsrView<double>& a) {
  const Buffer<RowSurvey> survey(executor, 1);
  run_judged(executor, [&](Recorder& rec, Verdict* verdict) {
    record_survey(rec, a, NullSpace::automatic, survey.data(), verdict);
  });
  return find_traits(executor, a, survey.data());
}

}  // namespace graphsolve
