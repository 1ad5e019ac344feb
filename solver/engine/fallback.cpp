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

bool Fallback::has_remedy(const SolveResult& result) const {
  // If the residual of the best x is not finite, neither was that of the start, or the matrix is bad.
  return position_ + 1 < choice_.attempts.size() && !is_success(result.status) &&
         result.status != Status::max_iterations && result.status != Status::interrupted &&
         std::isfinite(result.relative_residual);
}

Fallback Fallback::after(const SolveResult& failure) const {
  Fallback next = *this;
  ++next.position_;
  next.failed_.push_back({attempt().options, failure});
  next.setbacks_ += fmt::format("{}{} ended with {} after {} iterations", setbacks_.empty() ? "" : ", and ",
                                name_of(attempt().options), name_of(failure.status), failure.iterations);
  return next;
}

}  // namespace graphsolve
