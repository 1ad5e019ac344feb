#include "solver/engine/fallback.hpp"

#include <fmt/format.h>

namespace graphsolve {

Fallback::Fallback(Choice choice, const Fallback& before) : choice_(std::move(choice)) {
  const auto name = [](const Attempt& attempt) { return name_of(attempt.options); };
  if (!std::ranges::equal(choice_.attempts, before.choice_.attempts, {}, name, name)) return;
  position_ = before.position_;
  all_failed_ = before.all_failed_;
  setbacks_ = before.setbacks_;
}

std::size_t Fallback::position_after(Status failure) const {
  const std::size_t next = position_ + 1;
  const bool has_stalled = failure == Status::stagnated || failure == Status::diverged;
  return next < choice_.attempts.size() && choice_.attempts[next].widens && !has_stalled ? next + 1 : next;
}

bool Fallback::has_remedy(const SolveResult& result) const {
  // No method gets below the rounding floor.
  if (result.status == Status::stagnated && result.relative_residual <= result.rounding_floor) return false;
  // If the residual of the best x is not finite, neither was that of the start, or the matrix is bad.
  return position_after(result.status) < choice_.attempts.size() && !is_success(result.status) &&
         result.status != Status::max_iterations && result.status != Status::interrupted &&
         std::isfinite(result.relative_residual);
}

void Fallback::rule_out(PreconditionerKind kind) {
  std::vector<Attempt>& attempts = choice_.attempts;
  const auto later = attempts.begin() + static_cast<std::ptrdiff_t>(position_) + 1;
  attempts.erase(std::remove_if(later, attempts.end(),
                                [&](const Attempt& each) { return each.options.preconditioner == kind; }),
                 attempts.end());
}

Fallback Fallback::after(const SolveResult& failure) const {
  Fallback next = *this;
  next.position_ = position_after(failure.status);
  next.note(attempt(), failure);
  return next;
}

Fallback Fallback::after(const SolveResult& failure, Choice anew) const {
  Fallback next(std::move(anew));
  next.failed_ = failed_;
  next.note(attempt(), failure);
  next.setbacks_ += " on new values, with which " + next.choice_.reason;
  return next;
}

void Fallback::note(const Attempt& given_up, const SolveResult& failure) {
  failed_.push_back({given_up.options, failure});
  setbacks_ += fmt::format("{}{}{} ended with {} after {} iterations", setbacks_.empty() ? "" : ", and ",
                           name_of(given_up.options), given_up.widens ? " in FP64" : "",
                           name_of(failure.status), failure.iterations);
}

std::string Fallback::reason() const {
  if (setbacks_.empty()) return choice_.reason;
  return attempt().widens ? setbacks_ + ", so it now runs in FP64" : setbacks_;
}

}  // namespace graphsolve
