#pragma once

#include "solver/engine/method_choice.hpp"

namespace graphsolve {

struct FailedAttempt {
  Options options;
  SolveResult result;
};

/// Which attempt of a choice is in use, and what ended those before it.
class Fallback {
 public:
  Fallback() = default;
  explicit Fallback(Choice choice) : choice_(std::move(choice)) {}
  /// This one is for new options on the same matrix. If they lead to the same attempts, those that failed are
  /// still left out.
  Fallback(Choice choice, const Fallback& before);

  const Attempt& attempt() const { return choice_.attempts.at(position_); }

  void begin_solve() { failed_.clear(); }
  /// If all attempts have failed, b was probably at fault, and the next b deserves the fast method.
  bool is_exhausted() const { return all_failed_; }
  Fallback from_the_start() const { return Fallback(choice_); }
  /// Whether another attempt is left that could do better.
  bool has_remedy(const SolveResult& result) const;
  /// The attempt that `has_remedy` has found.
  const Attempt& remedy(const SolveResult& failure) const {
    return choice_.attempts.at(position_after(failure.status));
  }
  /// Leaves out the later attempts with this preconditioner.
  void rule_out(PreconditionerKind kind);
  /// The state after giving up the present attempt.
  Fallback after(const SolveResult& failure) const;
  /// This is that state if new values have led to another choice.
  Fallback after(const SolveResult& failure, Choice anew) const;
  void end_solve(const SolveResult& result) { all_failed_ = !failed_.empty() && !is_success(result.status); }

  /// Why `automatic` came to this attempt. It is empty if there was nothing to choose.
  std::string reason() const;
  /// The attempts that the last solve gave up.
  const std::vector<FailedAttempt>& failed() const { return failed_; }

 private:
  std::size_t position_after(Status failure) const;
  void note(const Attempt& given_up, const SolveResult& failure);

  Choice choice_;
  std::size_t position_ = 0;
  bool all_failed_ = false;
  std::vector<FailedAttempt> failed_;
  std::string setbacks_;
};

}  // namespace graphsolve
