#include "solver/amr/refiner.hpp"

#include <algorithm>

namespace graphsolve {
namespace {

/// A mesh must last until the next regrid, so it aims below the tolerance.
constexpr double margin_in_time = 0.5;
/// Merging raises the error fourfold. Twice that keeps a block from being split again at once.
constexpr double merge_ratio = 8;
constexpr Count most_looks_ahead = 4;
constexpr double most_relaxation = 1e18;

}  // namespace

Refiner::Refiner(Executor& executor, CompositeSystem& system, RefinementOptions options)
    : executor_(executor),
      system_(system),
      forest_(system.forest()),
      options_(std::move(options)),
      estimator_(executor, system, options_.where) {
  if (!(options_.tolerance > 0) || options_.every < 1)
    throw InputError("the refinement's tolerance and every must be positive");
  forest_.space().fit(executor_, u_);
}

RefinementSummary Refiner::summary() const {
  RefinementSummary summary = summary_;
  summary.cells = forest_.leaf_cells();
  summary.levels = forest_.levels();
  summary.child_launches = forest_.child_launches();
  return summary;
}

void Refiner::start(const Field& guess) {
  BlockSampler field(executor_, forest_, guess);
  restart(field, 0);
  aim_at(options_.tolerance);
  refine_for_data();
  resample(field, 0);
}

void Refiner::judge(bool succeeded) {
  ++summary_.cycles;
  summary_.estimated_error = succeeded ? std::optional(estimator_.estimate(u(), {})) : std::nullopt;
}

bool Refiner::refine() {
  const double error = summary_.estimated_error.value_or(0);
  if (error > options_.tolerance && regrid()) {
    refine_for_data();
    return true;
  }
  summary_.limit = limit_at(error, true);
  return false;
}

void Refiner::start(const TimeInterval& time) {
  BlockSampler field(executor_, forest_, time.initial);
  restart(field, time.start);
  aim_at(margin_in_time * options_.tolerance);
  do {
    system_.follow_mesh();
    resample(field, time.start);
    estimator_.estimate(u(), times_from(time, time.start), &field);
  } while (regrid());
  ++summary_.cycles;
}

void Refiner::judge(const TimeInterval& time, double t) {
  const double error = estimator_.estimate(u(), {t, time.end - time.start, times_from(time, t).ahead});
  summary_.estimated_error = std::max(summary_.estimated_error.value_or(0), error);
  summary_.lagged = summary_.lagged || error > options_.tolerance;
  if (summary_.limit == RefinementLimit::none)
    summary_.limit = limit_at(error, forest_.levels() > options_.max_level);
}

bool Refiner::follow(const TimeInterval& time, double t, View<double> carried) {
  ++summary_.cycles;
  aim_at(margin_in_time * options_.tolerance);
  for (bool changed = false;; changed = true) {
    estimator_.estimate(u(), times_from(time, t));
    if (!regrid(!changed, carried.data)) return changed;
    system_.follow_mesh();
  }
}

void Refiner::restart(BlockSampler& field, double t) {
  summary_ = {};
  if (forest_.generation() > 1) forest_.reset();
  forest_.space().fit(executor_, u_);
  system_.follow_mesh();
  system_.set_time(t);
  field.sample(t, u());
}

void Refiner::resample(BlockSampler& field, double t) {
  // Values from a file have been interpolated, which is smoother than sampling them.
  if (!field.field().values) field.sample(t, u());
}

EstimateTimes Refiner::times_from(const TimeInterval& time, double t) const {
  double until = t;
  for (Count step = 0; step < options_.every && until < time.end; ++step) until += time.step_at(until);
  return {t, time.end - time.start, std::min(until, time.end) - t,
          static_cast<int>(std::min(options_.every, most_looks_ahead))};
}

RefinementLimit Refiner::limit_at(double error, bool at_max_level) const {
  const bool too_large = error > options_.tolerance;
  if (refused_by_ != RefinementLimit::none && (too_large || rule_.max_level < options_.max_level))
    return refused_by_;
  return too_large && at_max_level ? RefinementLimit::max_level : RefinementLimit::none;
}

void Refiner::aim_at(double error) {
  rule_ = {error, 0, options_.max_level, options_.max_cells};
  refused_by_ = RefinementLimit::none;
}

bool Refiner::regrid(bool may_merge, double* carried) {
  // If the new mesh does not fit, aim lower until it does, so that the worst blocks get what room there is.
  const double gentlest = most_relaxation * options_.tolerance;
  while (true) {
    rule_.merge_below = may_merge ? rule_.split_above / merge_ratio : 0;
    const RegridResult result = forest_.regrid(rule_, {u_.data(), carried});
    if (result.outcome == RegridOutcome::done) {
      forest_.space().fit(executor_, u_);
      return result.changed;
    }
    if (refused_by_ == RefinementLimit::none)
      refused_by_ = result.outcome == RegridOutcome::too_many_cells ? RefinementLimit::max_cells
                                                                    : RefinementLimit::memory;
    rule_.split_above *= 4;
    if (!(rule_.split_above < gentlest)) {  // Not even the forced blocks fit.
      rule_.split_above = options_.tolerance;
      rule_.max_level = 0;
    }
  }
}

void Refiner::refine_for_data() {
  do estimator_.estimate_from_data({});
  while (regrid());
  system_.follow_mesh();
}

}  // namespace graphsolve
