#pragma once

#include <functional>

#include "graphs/api/device_choice.hpp"
#include "solver/api/loaded_problem.hpp"

namespace graphsolve {

/// One executor with one solver, and so one graph, that solves one configuration after another.
class Session {
 public:
  /// Called after each solve, with x in place. A time step gives the time it reached.
  using OnSolve = std::function<void(const SolveResult&, std::optional<double> t)>;

  Session(const ExecutionOptions& options, const std::atomic<bool>* stop_request,
          std::function<void()> before_first_solve = {});

  /// Adds its time to `times.setup`.
  void load(const Config& config, Timings& times);

  /// Solves the loaded configuration from its start: for each right-hand side, mesh after mesh, or step by
  /// step. A failure ends the last two.
  void solve(const Config& config, Timings& times, const OnSolve& on_solve);

  const ExecutionOptions& options() const { return options_; }
  Executor& executor() const { return *device_.executor; }
  LoadedProblem& problem() { return *problem_; }
  const LinearSolver& solver() const { return solver_; }
  /// Empty unless the mesh adapts.
  std::optional<RefinementSummary> refinement() const;

  /// Fills in what ran, and adds this session's counts to the totals.
  void describe(Report& report) const;

 private:
  void solve_adaptively(Refiner& refiner, const Config& config, Timings& times, const OnSolve& on_solve);
  void solve_in_time(const TimeInterval& time, const Config& config, Timings& times, const OnSolve& on_solve);
  void reset_solution(const Config& config, Timings& times);
  void regrid(Timings& times, const std::function<void()>& work) const;
  SolveResult solve_system(const Config& config, bool matrix_changed, Timings& times);

  ExecutionOptions options_;
  std::function<void()> before_first_solve_;
  ChosenDevice device_;
  std::unique_ptr<LoadedProblem> problem_;
  GraphCounts earlier_problems_graphs_;
  LinearSolver solver_;
  bool solver_has_operator_ = false;
};

}  // namespace graphsolve
