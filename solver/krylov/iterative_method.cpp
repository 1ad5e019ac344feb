#include "solver/krylov/iterative_method.hpp"

#include <fmt/format.h>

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

}  // namespace

void validate(const StoppingCriteria& criteria) {
  const auto is_tolerance = [](double value) { return std::isfinite(value) && value >= 0; };
  if (!is_tolerance(criteria.rtol) || !is_tolerance(criteria.atol) || criteria.max_iterations < 0) {
    throw InputError("rtol, atol and max_iterations must be finite and not negative");
  }
}

IterativeMethod::IterativeMethod(Executor& executor, bool error_decreases)
    : executor_(executor),
      error_decreases_(error_decreases),
      scalars_(executor, std::vector<StepScalars>(1)),
      state_(executor, std::vector<SolveState>(1)) {}

void IterativeMethod::fit(const Layout& space) {
  for (Buffer<double>* vector : {&r_, &q_, &best_x_}) space.fit(executor_, *vector);
}

void IterativeMethod::set_criteria(const StoppingCriteria& criteria) {
  validate(criteria);
  history_.ensure_size(executor_, history_size(criteria));
  criteria_ = criteria;
}

void IterativeMethod::record(Recorder& rec, const LinearSystem& system) const {
  validate(system, size());
  SolveState* state = state_.data();
  const Monitor monitor{state, criteria_, history_.view(), executor_.control(), error_decreases_};
  const Iteration it{system, r_.view(), q_.view(), scalars_.data(), monitor};

  if (it.a.has_constant_null_space()) {
    for (const bool refine : {false, true}) it.a.layout().measure_mean(rec, it.b, &state->rhs_mean, refine);
  }
  record_check(rec, it, true);
  rec.loop_while(&state->unfinished, [&] {
    record_run_start(rec, it);
    record_run(rec, it);
    record_check(rec, it, false);
  });
  rec.only_if(&state->replace_x, [&] { rec.run(size(), ReplaceSolution{state, best_x_.view(), it.x}); });
}

void IterativeMethod::record_check(Recorder& rec, const Iteration& it, bool first) const {
  const bool singular = it.a.has_constant_null_space();
  SolveState* state = state_.data();
  if (singular) it.a.layout().remove_mean(rec, it.x, &state->solution_mean);
  it.a.residual(rec, {it.b, singular ? &state->rhs_mean : nullptr, it.x, it.r, &state->fresh});
  rec.run(CheckResidual{it.monitor, first, singular ? std::sqrt(it.a.layout().total_weight()) : 0, it.result});
}

void IterativeMethod::record_run_start(Recorder& rec, const Iteration& it) const {
  std::visit(
      [&]<class Intake, class Weights>(const Intake& intake, const Weights& weights) {
        rec.run(size(), StartRun<Intake, Weights>{intake, weights, state_.data(), it.scalars, it.r, it.x,
                                                  best_x_.view(), it.a.has_constant_null_space()});
      },
      it.m.intake(), it.a.layout().weights);
}

void IterativeMethod::Iteration::precondition_and_apply(Recorder& rec, View<double> u, View<double> y,
                                                        View<double> product) const {
  std::visit([&]<class Z>(const Z* z) { rec.run(y.size, CopyToFp64<Z>{z, y}); },
             m.apply_dot(rec, u, &scalars->recurrence.rho));
  a.apply(rec, y, product);
}

std::vector<double> IterativeMethod::residual_history(Count iterations) const {
  return to_host(executor_, View<double>{history_.data(), std::min(history_.size(), iterations + 1)});
}

}  // namespace graphsolve
