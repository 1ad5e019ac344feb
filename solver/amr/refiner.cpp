#include "solver/amr/refiner.hpp"

#include <algorithm>
#include <limits>

#include "solver/amr/leaves.hpp"

namespace graphsolve {
namespace {

/// A mesh must last until the next regrid, so it aims below the tolerance.
constexpr double margin_in_time = 0.5;
/// Merging raises the error fourfold. Twice that keeps a block from being split again at once.
constexpr double merge_ratio = 8;
constexpr Count most_looks_ahead = 4;
constexpr Count most_looks_for_where = 64;
constexpr Count most_steps_searched = 1000;
constexpr int most_fruitless_tightenings = 4;
constexpr double most_relaxation = 1e18;

}  // namespace

Refiner::Refiner(Executor& executor, CompositeSystem& system, RefinementOptions options)
    : executor_(executor),
      system_(system),
      forest_(system.forest()),
      options_(std::move(options)),
      estimator_(executor, system, options_.where, options_.tolerance) {
  if (!(options_.tolerance > 0) || options_.every < 1)
    throw InputError("the refinement's tolerance and every must be positive");
  forest_.layout().fit(executor_, u_);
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
  estimator_.prepare_accumulated();
  aim_at(options_.tolerance);
  least_accumulated_error_ = std::numeric_limits<double>::infinity();
  fruitless_tightenings_ = 0;
  refine_for_data();
  // Values from a file have been interpolated, which is smoother than sampling them.
  if (!guess.values) field.sample(0, u());
}

void Refiner::judge(View<const double> b, bool succeeded) {
  ++summary_.cycles;
  summary_.estimated_error.reset();
  if (!succeeded) return;
  local_error_ = estimator_.estimate(u(), {});
  accumulated_error_ = estimator_.estimate_accumulated(u(), b);
  summary_.estimated_error = std::max(local_error_, accumulated_error_);
}

bool Refiner::refine() {
  const double error = summary_.estimated_error.value_or(0);
  if (error > options_.tolerance) {
    bool changed = regrid_unless_stopped();
    while (!changed && tighten()) changed = regrid_unless_stopped();
    if (changed) {
      refine_for_data();
      return true;
    }
  }
  if (!executor_.stop_requested()) summary_.limit = limit_at(error, true);
  return false;
}

/// Asks more of each cell when each is good enough but their errors add up. Returns false if that is of no use.
bool Refiner::tighten() {
  if (local_error_ > options_.tolerance || refused_by_ != RefinementLimit::none) return false;
  if (accumulated_error_ < least_accumulated_error_ * 0.75) {
    least_accumulated_error_ = accumulated_error_;
    fruitless_tightenings_ = 0;
  } else if (++fruitless_tightenings_ > most_fruitless_tightenings) {
    return false;
  }
  rule_.split_above = std::min(rule_.split_above, local_error_) *
                      std::clamp(options_.tolerance / accumulated_error_, 1.0 / 16, 0.5);
  return true;
}

void Refiner::start(const TimeInterval& time) {
  BlockSampler field(executor_, forest_, time.initial);
  restart(field, time.start);
  if (time.initial.values) return;
  ++summary_.cycles;
  aim_at(margin_in_time * options_.tolerance);
  while (true) {
    estimator_.estimate(u(), times_from(time, time.start), &field);
    if (!regrid()) return;
    system_.follow_mesh();
    field.sample(time.start, u());
  }
}

void Refiner::adopt(const PatchField& saved) {
  aim_at(margin_in_time * options_.tolerance);
  grow_to_leaves(executor_, forest_, saved.patches, rule_);
  forest_.layout().fit(executor_, u_);
  system_.follow_mesh();
  upload_leaves(executor_, forest_, saved.patches, saved.values, u());
}

void Refiner::judge(const TimeInterval& time, double t) {
  const double error = estimator_.estimate(u(), {t, time.duration(), times_from(time, t).ahead});
  summary_.estimated_error = std::max(summary_.estimated_error.value_or(0), error);
  summary_.lagged = summary_.lagged || error > options_.tolerance;
  if (summary_.limit == RefinementLimit::none)
    summary_.limit = limit_at(error, forest_.levels() > options_.max_level);
}

bool Refiner::follow(const TimeInterval& time, double t, View<double> carried) {
  ++summary_.cycles;
  aim_at(margin_in_time * options_.tolerance);
  const EstimateTimes times = times_from(time, t);
  estimator_.estimate(u(), times);
  if (!regrid(true, carried.data)) return false;
  do {
    system_.follow_mesh();
    estimator_.estimate_interpolated(u(), times);
  } while (regrid(false, carried.data));
  return true;
}

void Refiner::restart(BlockSampler& field, double t) {
  summary_ = {};
  if (forest_.generation() > 1) forest_.reset();
  forest_.layout().fit(executor_, u_);
  system_.follow_mesh();
  system_.set_time(t);
  field.sample(t, u());
}

EstimateTimes Refiner::times_from(const TimeInterval& time, double t) const {
  const Count looks =
      std::min(options_.every, options_.where.varies_in_time() ? most_looks_for_where : most_looks_ahead);
  double until = t;
  Count steps = 0;
  for (; steps < options_.every && until < time.end; ++steps) until += time.step_at(until);
  return {t, time.duration(), std::min(until, time.end) - t, static_cast<int>(looks),
          static_cast<int>(std::min(steps, most_steps_searched))};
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
      forest_.layout().fit(executor_, u_);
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
  // Whatever must be refined is wanted even if the first solve is good enough.
  const bool searches = summary_.cycles > 0 || !options_.where.is_uniform();
  do summary_.foreseen.push_back({forest_.leaf_cells(), estimator_.estimate_from_data({}, searches)});
  while (regrid_unless_stopped());
  system_.follow_mesh();
}

}  // namespace graphsolve
