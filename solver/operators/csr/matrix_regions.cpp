#include "solver/operators/csr/matrix_regions.hpp"

namespace graphsolve {
namespace {

void record_search(Recorder& rec, const CsrView<double>& a, const double* tolerance,
                   const SealedRegions& regions, Verdict* verdict) {
  rec.run(a.rows, StartMatrixRegions{a, tolerance, regions.sets()});
  rec.run(a.rows, JoinMatrixRegions{a, regions.sets()});
  regions.record_labels(rec, verdict);
}

template <class T>
T download(Executor& executor, const T* value) {
  return to_host(executor, View<const T>{value, 1}).front();
}

}  // namespace

MatrixRegions::MatrixRegions(Executor& executor, Count rows, const RowSurvey* survey, bool is_declared)
    : executor_(executor), survey_(survey), is_declared_(is_declared), sealing_(executor, 1) {
  executor.zero(sealing_.data(), sealing_.bytes());
  regions_.plan_for_matrix(executor, rows, 0, &sealing_.data()->is_divided);
}

void MatrixRegions::record_refresh(Recorder& rec, const CsrView<double>& a, Verdict* verdict) const {
  Sealing* sealing = sealing_.data();
  rec.run(CompareStructure{survey_, sealing});
  rec.only_if(&sealing->is_outdated, [&] {
    record_search(rec, a, &survey_->tolerance, regions_, verdict);
    rec.run(a.rows, LabelEmptyRows{a, survey_, regions_.labels()});
  });
  rec.run(DecideSealing{survey_, is_declared_, static_cast<Index>(regions_.room()), regions_.state(), sealing});
  record_weighing(rec, a);
}

void MatrixRegions::record_weighing(Recorder& rec, const CsrView<double>& a) const {
  regions_.record_volumes(rec);
  rec.only_if(&sealing_.data()->is_divided, [&] {
    rec.run(a.rows, CheckLeftNullVector{a, regions_.view(), regions_.rhs_weights(), survey_, regions_.state()});
  });
}

bool MatrixRegions::refresh(const CsrView<double>& a) {
  // Most matrices have no region and keep their structure, which one launch can tell.
  run_now(executor_, {}, CompareStructure{survey_, sealing_.data()});
  needs_left_null_vector_ = false;
  if (const Sealing now = sealing_.download().front();
      now.is_outdated == 0 && now.is_whole == 0 && now.is_divided == 0)
    return false;
  const auto search = [&] {
    run_now(executor_, [&](Recorder& rec) { record_refresh(rec, a, nullptr); });
    return download(executor_, regions_.state());
  };
  RegionState found = search();
  const bool moves = found.count > regions_.room();
  if (moves) {
    // Twice the room lets regions come and go in later refreshes.
    regions_.plan_for_matrix(executor_, a.rows, Count{2} * found.count, &sealing_.data()->is_divided);
    found = search();
  }
  needs_left_null_vector_ = found.lacks_weights != 0;
  return moves;
}

bool MatrixRegions::take_left_null_vector(const CsrView<double>& a, Buffer<double> weights) {
  const bool is_first = regions_.rhs_weights() == nullptr;
  regions_.take_rhs_weights(executor_, std::move(weights));
  run_now(executor_, [&](Recorder& rec) { record_weighing(rec, a); });
  needs_left_null_vector_ = download(executor_, regions_.state()).lacks_weights != 0;
  return is_first;
}

NearlySealed MatrixRegions::find_nearly_sealed(const CsrView<double>& a) const {
  constexpr double six_digits = 1e-5;
  const RowSurvey survey = download(executor_, survey_);
  const double one_way = std::max(survey.loose_surplus, survey.loose_deficit);
  const double both_ways = std::min(survey.loose_surplus, survey.loose_deficit);
  if (one_way == 0 || (both_ways == 0 && one_way > six_digits)) return {};

  // Sums far above those of the rarer sign are real.
  const double error = both_ways > 0 ? std::min(one_way, 8 * both_ways) : one_way;
  const Buffer<double> tolerance(executor_, std::vector{2 * error});
  SealedRegions loose;
  loose.plan_for_matrix(executor_, a.rows, 0, nullptr);
  run_now(executor_, [&](Recorder& rec) { record_search(rec, a, tolerance.data(), loose, nullptr); });
  const FirstFound first =
      HostReduction<FirstFound>(executor_)(a.rows, FindNewlySealed{{}, loose.labels(), regions_.labels()});
  return first.found() ? NearlySealed{static_cast<Index>(first.index), error, both_ways > 0} : NearlySealed{};
}

}  // namespace graphsolve
