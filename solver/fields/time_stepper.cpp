#include "solver/fields/time_stepper.hpp"

#include <fmt/format.h>

#include "solver/linalg/vector_kernels.hpp"

namespace graphsolve {

double TimeInterval::step_at(double t) const {
  const double size = step.formula.at_time(t);
  if (!std::isfinite(size) || !std::isfinite(2 / size) || !(t + size > t)) {
    throw InputError(
        fmt::format("{}: is {:.6g} when t = {:.6g}; it must be positive, finite and large enough to change t",
                    step.origin, size, t));
  }
  return size;
}

TimeStepper::TimeStepper(Executor& executor, DiscreteSystem& system, TimeInterval interval)
    : executor_(executor), system_(system), interval_(std::move(interval)), t_(interval_.start) {
  if (!(interval_.end > interval_.start)) throw InputError("the end time must come after the start");
  system_.set_time(interval_.start);
  follow_mesh();
}

void TimeStepper::follow_mesh() {
  system_.linear_operator().layout().fit(executor_, former_u_);
  if (interval_.scheme == TimeScheme::backward_euler) return;
  for (Buffer<double>* vector : {&old_rhs_, &rate_}) system_.linear_operator().layout().fit(executor_, *vector);
  if (!has_rate_) system_.compute_rhs(old_rhs_.view());
}

View<double> TimeStepper::rate_to_carry(View<const double> u) {
  if (interval_.scheme == TimeScheme::backward_euler) return {};
  compute_rate(u);
  has_rate_ = true;
  return rate_.view();
}

void TimeStepper::compute_rate(View<const double> u) {
  run_now(executor_, [&](Recorder& rec) {
    system_.record_unshifted(rec, u, rate_.view());
    rec.run(u.size, Combine{1, old_rhs_.view(), -1, rate_.view()});
  });
}

bool TimeStepper::begin_step(View<const double> u, View<double> b) {
  const bool averaged = interval_.scheme == TimeScheme::crank_nicolson;
  const double shift = (averaged ? 2 : 1) / advance_time();
  if (averaged && !std::exchange(has_rate_, false)) compute_rate(u);

  bool matrix_changed = system_.set_time(time());
  if (std::exchange(shift_, shift) != shift) {
    system_.set_shift(shift);
    matrix_changed = true;
  }
  system_.compute_rhs(b);
  run_now(executor_, [&](Recorder& rec) {
    if (averaged) {
      rec.run(u.size, Combine{1, b, 0, old_rhs_.view()});
      rec.run(u.size, Combine{1, rate_.view(), 1, b});
    }
    rec.run(u.size, Combine{shift, u, 1, b});
    rec.run(u.size, Combine{1, u, 0, former_u_.view()});
  });
  return matrix_changed;
}

View<const double> TimeStepper::take_back_step() {
  t_ = former_t_;
  finished_ = false;
  return former_u_.view();
}

double TimeStepper::advance_time() {
  const double step = interval_.step_at(time());
  const auto left = static_cast<double>(interval_.end - t_);
  // A step that misses the end only by rounding keeps its size: no sliver follows, and no patch is needed.
  const double rounding = 1e-9 * step + 2 * std::numeric_limits<double>::epsilon() * std::fabs(interval_.end);
  finished_ = left <= step + rounding;
  former_t_ = std::exchange(t_, t_ + step);
  return left < step - rounding ? left : step;
}

}  // namespace graphsolve
