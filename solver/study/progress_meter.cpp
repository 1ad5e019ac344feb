#include "solver/study/progress_meter.hpp"

#include <fmt/format.h>

#include <cmath>

#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

constexpr double interval_ms = 100;
/// Shorter pauses between solves are not worth a mention.
constexpr double long_pause_ms = 500;

std::string rough_duration(double milliseconds) {
  const double seconds = std::ceil(milliseconds / 1000);
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return seconds < 100 * 3600 ? fmt::format("{:.1f} h", seconds / 3600)
                              : fmt::format("{:.0f} days", seconds / 86'400);
}

}  // namespace

void ProgressMeter::announce(const std::string& activity) {
  if (!show_) return;
  shown_at_ = watch_.milliseconds();
  show_(activity);
}

void ProgressMeter::listen_to(Executor& executor) {
  if (show_) executor.set_heartbeat([this, &executor] { beat(executor); });
}

void ProgressMeter::begin_point(Count index, Count count) {
  point_ = index;
  points_ = count;
  pass_ = 0;
  pass_name_.clear();
  place_ = {.after = 0};
}

void ProgressMeter::begin_pass(Count index, Count count, std::string name) {
  pass_ = index;
  passes_ = count;
  pass_name_ = std::move(name);
  place_ = {.after = 0};
}

void ProgressMeter::begin_solve(const SolvePlace& place, Count max_iterations) {
  place_ = place;
  max_iterations_ = max_iterations;
  is_solving_ = true;
  solve_began_at_ = watch_.milliseconds();
  if (!first_solve_began_at_) first_solve_began_at_ = solve_began_at_;
  samples_.clear();
}

void ProgressMeter::end_solve(const SolveResult& result) {
  is_solving_ = false;
  solve_ended_at_ = watch_.milliseconds();
  latest_ = {result.iterations, result.relative_residual};
}

void ProgressMeter::beat(Executor& executor) {
  const double now = watch_.milliseconds();
  if (now - shown_at_ < interval_ms) return;
  // Quick solves are shown by the last that ended, which spares the device a copy.
  const bool is_long_solve = is_solving_ && (now - solve_began_at_ > interval_ms || !solve_ended_at_);
  if (is_long_solve) observe(executor.progress());
  std::string state = "setting up";
  if (is_long_solve && latest_.goal == 0) {
    state = "starting";
  } else if (is_long_solve) {
    state = fmt::format("iteration {}, residual {:.1e}", grouped(latest_.steps), latest_.measure);
  } else if (solve_ended_at_ && now - *solve_ended_at_ < long_pause_ms) {
    state = fmt::format("residual {:.1e}", latest_.measure);
  }
  announce(describe_place() + state + describe_time_left());
}

void ProgressMeter::observe(const Progress& now) {
  latest_ = now;
  // Until a solve has checked its first residual, the device still holds the figures of the one before.
  if (!samples_.empty() && now.steps < samples_.back().steps) samples_.clear();
  if (now.goal == 0 || (!samples_.empty() && now.steps == samples_.back().steps)) return;
  const double least = samples_.empty() ? now.measure : std::min(now.measure, samples_.back().measure);
  samples_.push_back({now.steps, least, now.goal});
}

std::string ProgressMeter::describe_place() const {
  std::string text = points_ > 1 ? fmt::format("point {} of {}, ", grouped(point_ + 1), grouped(points_)) : "";
  if (!pass_name_.empty()) text += pass_name_ + ", ";
  switch (place_.kind) {
    case SolvePlace::Kind::column:
      return fmt::format("{}column {}, ", text, grouped(place_.number));
    case SolvePlace::Kind::mesh:
      return fmt::format("{}mesh {}, ", text, place_.number);
    case SolvePlace::Kind::time_step:
      return fmt::format("{}step {}, t = {:.4g}, ", text, grouped(place_.number), place_.t);
    case SolvePlace::Kind::only:
      break;
  }
  return text;
}

/// The estimate takes the rate over the later half of the solve, because the first iterations are often the
/// fastest.
std::optional<double> ProgressMeter::share_of_solve() const {
  if (samples_.size() < 2) return std::nullopt;
  const Progress& earlier = samples_[(samples_.size() - 1) / 2];
  const Progress& now = samples_.back();
  const double rate = std::log(earlier.measure / now.measure) / static_cast<double>(now.steps - earlier.steps);
  auto left = static_cast<double>(max_iterations_ - now.steps);
  if (rate > 0) left = std::min(left, std::max(0.0, std::log(now.measure / now.goal) / rate));
  return static_cast<double>(now.steps) / (static_cast<double>(now.steps) + left);
}

std::string ProgressMeter::describe_time_left() const {
  const double now = watch_.milliseconds();
  const auto describe = [&](double began_at, double done, const char* scope) {
    return done > 0 && done < 1
               ? fmt::format(", about {} left{}", rough_duration((now - began_at) * (1 - done) / done), scope)
               : "";
  };
  const double of_solve = is_solving_ ? share_of_solve().value_or(0) : 1;
  const bool is_mesh = place_.kind == SolvePlace::Kind::mesh;
  if (is_mesh && point_ == 0 && pass_ == 0) return describe(solve_began_at_, of_solve, " on it");
  const double of_pass = is_mesh ? 0 : std::lerp(place_.before, place_.after, of_solve);
  const double of_point = (static_cast<double>(pass_) + of_pass) / static_cast<double>(passes_);
  return describe(first_solve_began_at_.value_or(now),
                  (static_cast<double>(point_) + of_point) / static_cast<double>(points_), "");
}

}  // namespace graphsolve
