#include "solver/krylov/iterative_method.hpp"

#include <fmt/format.h>

#include "solver/krylov/outcome_kernels.hpp"
#include "solver/linalg/sealed_regions.hpp"
#include "solver/linalg/vector_kernels.hpp"

namespace graphsolve {
namespace {

void validate(const LinearSystem& system, Count size) {
  if (system.a.size() != size || system.b.size != size || system.x.size != size) {
    throw InputError(fmt::format("sizes differ: the solver has {} unknowns, A {} rows, b {} values and x {}",
                                 size, system.a.size(), system.b.size, system.x.size));
  }
  if (system.b.data == system.x.data) throw InputError("b and x must be different arrays");
}

const RegionState* region_state(const Layout& layout) {
  return layout.regions != nullptr ? layout.regions->state() : nullptr;
}

}  // namespace

IterativeMethod::IterativeMethod(Executor& executor, bool error_decreases, bool runs_are_exact)
    : executor_(executor),
      error_decreases_(error_decreases),
      runs_are_exact_(runs_are_exact),
      scalars_(executor, std::vector<StepScalars>(1)),
      state_(executor, std::vector<SolveState>(1)) {}

void IterativeMethod::plan(const Layout& layout, const Options& options) {
  scratch_ = layout.scratch();
  fit(layout, r_);
  const auto fit_if = [&](bool is_needed, Buffer<double>& vector) {
    if (is_needed) {
      fit(layout, vector);
    } else {
      vector = {};
    }
  };
  // Extrapolation takes both for products with A, which need room for ghosts.
  const bool needs_both = !runs_are_exact_ || options.extrapolation != 0;
  borrows_spare_ = layout.share != nullptr && options.extrapolation == 0;
  fit_if(needs_both, q_);
  fit_if(needs_both && !borrows_spare_, best_x_);
}

void IterativeMethod::fit(const Layout& layout, Buffer<double>& vector) {
  if (scratch_.has_room_for<double>(layout.size)) {
    vector = scratch_.take<double>(executor_, layout.size);
  } else {
    layout.fit(executor_, vector);
  }
}

void IterativeMethod::record(Recorder& rec, const LinearSystem& system,
                             const StoppingCriteria& criteria) const {
  validate(system, size());
  SolveState* state = state_.data();
  const Monitor monitor{state,          criteria, system.history, executor_.control(), error_decreases_,
                        runs_are_exact_};
  const Iteration it{system, r_.view(), q_.view(), scalars_.data(), monitor};
  const Layout& layout = it.layout();

  if (layout.singularity.is_possible || layout.regions != nullptr)
    rec.run(DecideProjection{layout.singularity, region_state(layout), it.verdict, state});
  record_in_regions(rec, layout, [&](const SealedRegions& regions) { regions.record_rhs_means(rec, it.b); });
  rec.only_if(&it.verdict->usable, [&] { layout.clear_gaps(rec, it.x); });
  if (layout.singularity.is_possible) record_starting_means(rec, it);
  it.extrapolation.record_guess(rec, it.a, it.b, mean_to_remove(layout), it.x, it.verdict, state,
                                {it.r, it.q, best_x_.view()});
  record_check(rec, it, true);
  const auto run_and_check = [&] {
    if (!runs_are_exact_) record_run_start(rec, it);
    record_run(rec, it);
    record_check(rec, it, false);
  };
  if (runs_are_exact_ && layout.regions == nullptr) {
    rec.loop_mostly_once(&state->unfinished, run_and_check);
  } else if (runs_are_exact_) {
    rec.loop_briefly(&state->unfinished, run_and_check);
  } else {
    rec.loop_while(&state->unfinished, run_and_check);
  }
  rec.only_if(&state->replace_x, [&] { layout.run(rec, ReplaceSolution{state, best_x(it), it.x}); });
  it.extrapolation.record_remember(rec, layout, it.x, state);
  if (it.rounds_x) record_rounding(rec, it);
  rec.only_if(&it.verdict->usable, [&] { layout.fill_gaps(rec, it.x); });
}

void IterativeMethod::record_starting_means(Recorder& rec, const Iteration& it) const {
  const Layout& layout = it.layout();
  SolveState* state = state_.data();
  rec.only_if(&state->projects,
              [&] { layout.reduce(rec, MeasureStartingMeans{layout.runtime_weights(), it.b, it.x, state}); });
  rec.only_if(&state->refines_rhs_mean, [&] { layout.measure_mean(rec, it.b, &state->rhs_mean, true); });
  rec.only_if(&state->centres_x, [&] { layout.run(rec, SubtractMean{it.x, &state->solution_mean}); });
}

void IterativeMethod::record_in_regions(Recorder& rec, const Layout& layout,
                                        const std::function<void(const SealedRegions&)>& work) const {
  if (layout.regions != nullptr) rec.only_if(&state_.data()->projects_regions, [&] { work(*layout.regions); });
}

void IterativeMethod::record_check(Recorder& rec, const Iteration& it, bool first) const {
  const Layout& layout = it.layout();
  const bool may_project = layout.singularity.is_possible;
  SolveState* state = state_.data();
  // The caller's guess has been centred already, and an exact inverse adds no mean to it.
  if (may_project && (!first || it.extrapolation.is_on())) {
    rec.only_if(runs_are_exact_ && !first ? &state->centres_x : &state->projects,
                [&] { layout.remove_mean(rec, it.x, &state->solution_mean); });
  }
  record_in_regions(rec, layout, [&](const SealedRegions& regions) { regions.record_removal(rec, it.x); });
  it.a.record_residual(rec, {it.b, mean_to_remove(layout), it.x, it.r, &state->fresh});
  rec.run(CheckResidual{it.monitor, first ? it.verdict : nullptr,
                        may_project ? std::sqrt(layout.total_weight()) : 0, region_state(layout), it.scales,
                        it.a.imprecision(), it.outcome, it.m.row_weights() != nullptr});
  if (it.scales == nullptr) return;
  rec.only_if(&state->judges_scales, [&] {
    layout.reduce(
        rec, JudgeScales{it.monitor, it.scales, layout.runtime_weights(), layout.region_view(), it.b, it.x,
                         it.r, mean_to_remove(layout), it.outcome, layout.global_size(), it.m.row_weights()});
  });
}

void IterativeMethod::record_rounding(Recorder& rec, const Iteration& it) const {
  rec.only_if(&it.verdict->usable, [&] { it.layout().reduce(rec, RoundSolution{it.x, state_.data()}); });
  it.a.record_residual(rec, {it.b, mean_to_remove(it.layout()), it.x, it.r, &state_.data()->fresh});
  rec.only_if(&it.verdict->usable, [&] { rec.run(CheckRounded{it.monitor, it.outcome}); });
}

void IterativeMethod::record_run_start(Recorder& rec, const Iteration& it) const {
  // Rounding leaves a part of r in the null space, where no iteration could reduce it.
  record_in_regions(rec, it.layout(), [&](const SealedRegions& regions) {
    regions.record_removal(rec, it.r, RegionSum::residual);
  });
  std::visit(
      [&]<class Intake, class Weights>(const Intake& intake, const Weights& weights) {
        it.layout().reduce(rec, StartRun<Intake, Weights>{intake, weights, state_.data(), it.scalars, it.r,
                                                          it.x, place_for_best_x(it)});
      },
      it.m.intake(), it.layout().weights);
}

void IterativeMethod::Iteration::precondition_and_apply(Recorder& rec, View<double> u, View<double> y,
                                                        View<double> product) const {
  std::visit([&]<class Z>(const Z* z) { layout().run(rec, CopyToFp64<Z>{z, y}); },
             m.record_fused(rec, u, &scalars->recurrence.rho));
  a.record_apply(rec, y, product);
}

}  // namespace graphsolve
