#include "solver/operators/csr/matrix_regions.hpp"

#include <fmt/format.h>

namespace graphsolve {
namespace {

/// It does nothing if `condition` is given and clear.
void record_search(Recorder& rec, const CsrView<double>& a, const Share* share, const double* tolerance,
                   const SealedRegions& regions, const Flag* condition, Verdict* verdict) {
  const auto among_own_rows = [&] {
    rec.run(a.rows, StartMatrixRegions{a, tolerance, regions.sets()});
    rec.run(a.rows, JoinMatrixRegions{a, regions.sets()});
    regions.record_labels(rec, verdict);
  };
  condition != nullptr ? rec.only_if(condition, among_own_rows) : among_own_rows();
  const auto link = [&](Recorder& into, const Crossings& crossings) {
    into.run(a.rows, LinkMatrixRegions{a, crossings}, share->rim);
  };
  regions.record_joining(rec, condition, nullptr, link, verdict);
}

/// Counts the digits of the shortest decimal that gives this double.
int significant_digits(double value) {
  std::string text = fmt::format("{}", std::fabs(value));
  text = text.substr(0, text.find('e'));
  std::erase(text, '.');
  return static_cast<int>(text.find_last_not_of('0') - text.find_first_not_of('0')) + 1;
}

/// The most that such values have lost, as a share, if they look like floats or decimals that were cut short.
/// It is zero if most are round numbers.
double rounding_of(std::vector<double> values) {
  std::erase(values, 0.0);
  if (values.empty()) return 0;
  std::vector<int> digits;
  digits.reserve(values.size());
  for (const double value : values) digits.push_back(significant_digits(value));
  std::ranges::sort(digits);
  const int usual = digits[digits.size() / 2];
  const auto all = [&](const auto& holds) { return std::ranges::all_of(values, holds); };
  if (usual > 12 && all([](double value) { return value == static_cast<float>(value); }))
    return 2 * std::numeric_limits<float>::epsilon();
  const bool are_round =
      usual < std::max(3, digits.back() - 1) || all([](double value) { return value == std::floor(value); });
  return are_round ? 0 : 0.5 * std::pow(10.0, 1 - digits.back());
}

}  // namespace

MatrixRegions::MatrixRegions(Executor& executor, const Layout& vectors, const RowSurvey* survey,
                             bool is_declared)
    : executor_(executor),
      vectors_(vectors),
      survey_(survey),
      is_declared_(is_declared),
      sealing_(executor, 1) {
  executor.zero(sealing_.data(), sealing_.bytes());
  regions_.set_share(vectors.share);
  regions_.plan_for_matrix(executor, vectors.size, 0, &sealing_.data()->is_divided);
}

void MatrixRegions::record_refresh(Recorder& rec, const CsrView<double>& a, Verdict* verdict) const {
  Sealing* sealing = sealing_.data();
  rec.run(CompareStructure{survey_, sealing});
  record_search(rec, a, vectors_.share, &survey_->tolerance, regions_, &sealing->is_outdated, verdict);
  rec.only_if(&sealing->is_outdated, [&] { rec.run(a.rows, LabelEmptyRows{a, survey_, regions_.labels()}); });
  rec.run(DecideSealing{survey_, is_declared_, regions_.state(), sealing});
  record_weighing(rec, a);
}

void MatrixRegions::record_weighing(Recorder& rec, const CsrView<double>& a) const {
  regions_.record_volumes(rec);
  rec.only_if(&sealing_.data()->is_divided, [&] {
    vectors_.reduce(rec, CheckLeftNullVector{a, regions_.view(), regions_.rhs_weights(), survey_,
                                             regions_.state(), vectors_.numbering()});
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
    return value_to_host(executor_, regions_.state());
  };
  RegionState found = search();
  bool moves = false;
  while (regions_.outgrows_shared_room() || found.overflows != 0) {
    moves = true;
    executor_.zero(sealing_.data(), sealing_.bytes());
    // Twice the room lets regions come and go in later refreshes.
    regions_.plan_for_matrix(executor_, vectors_.size, Count{2} * found.numbered, &sealing_.data()->is_divided);
    found = search();
  }
  needs_left_null_vector_ = found.lacks_weights != 0;
  return moves;
}

bool MatrixRegions::take_left_null_vector(const CsrView<double>& a, Buffer<double> weights) {
  const bool is_first = regions_.rhs_weights() == nullptr;
  regions_.take_rhs_weights(executor_, std::move(weights));
  run_now(executor_, [&](Recorder& rec) { record_weighing(rec, a); });
  needs_left_null_vector_ = value_to_host(executor_, regions_.state()).lacks_weights != 0;
  return is_first;
}

NearlySealed MatrixRegions::find_nearly_sealed(const CsrView<double>& a) const {
  constexpr double six_digits = 1e-5;
  const RowSurvey survey = value_to_host(executor_, survey_);
  const double one_way = std::max(survey.loose_surplus, survey.loose_deficit);
  const double both_ways = std::min(survey.loose_surplus, survey.loose_deficit);
  if (one_way == 0) return {};

  // Sums far above those of the rarer sign are real.
  const double error = both_ways > 0 ? std::min(one_way, 8 * both_ways) : one_way;
  constexpr Count sampled = 512;
  const Count skipped = std::max<Count>(0, a.nonzeros - sampled) / 2;
  double last_digit = rounding_of(
      to_host(executor_, View<const double>{a.values + skipped, std::min<Count>(a.nonzeros, sampled)}));
  if (Network* network = vectors_.network())
    last_digit = std::ranges::max(network->communicator().gather(last_digit));
  const bool fits_digits = error <= last_digit && (both_ways > 0 || last_digit <= six_digits);
  if (error > six_digits && !fits_digits) return {};
  const Buffer<double> tolerance(executor_, std::vector{2 * error});
  SealedRegions loose;
  loose.set_share(vectors_.share);
  loose.plan_for_matrix(executor_, vectors_.size, 0, nullptr);
  run_now(executor_, [&](Recorder& rec) {
    record_search(rec, a, vectors_.share, tolerance.data(), loose, nullptr, nullptr);
  });
  const FirstFound first =
      vectors_.measure(executor_, FindNewlySealed{{}, loose.labels(), regions_.labels(), vectors_.numbering()});
  return first.found() ? NearlySealed{first.index, error, both_ways > 0 || fits_digits} : NearlySealed{};
}

}  // namespace graphsolve
