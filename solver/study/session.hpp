#pragma once

#include <functional>

#include "graphs/api/device_choice.hpp"
#include "solver/study/loaded_problem.hpp"
#include "solver/study/progress_meter.hpp"

namespace graphsolve {

/// How the rest of a program follows and stops a session. All may be empty.
struct SessionHooks {
  const std::atomic<bool>* stop_request = nullptr;
  std::function<void()> before_first_solve{};
  /// Whether a result is safe elsewhere, so that a stop request may end set-up by throwing Abandoned.
  std::function<bool()> may_abandon{};
  ProgressMeter* meter = nullptr;
  /// Asks for the last solve to be made safe, before a change of mesh that may be abandoned.
  std::function<void()> keep_result{};
};

/// One executor with one solver, and so one graph, that solves one configuration after another.
class Session {
 public:
  /// It is called after each solve, with x in place. A time step gives the time it reached. If it was
  /// interrupted, x and the time are those of the step before.
  using OnSolve = std::function<void(const SolveResult&, std::optional<double> t)>;

  /// The session takes its device and its mode from the configuration. With ranks, all its calls are
  /// collective, and so is making it.
  explicit Session(const Config& config, SessionHooks hooks = {},
                   const std::shared_ptr<Communicator>& ranks = nullptr);

  /// Adds its time to `times.setup`.
  void load(const Config& config, Timings& times);

  /// Solves the loaded configuration from its start: for each right-hand side, mesh after mesh, or step by
  /// step. A failure ends the last two.
  void solve(const Config& config, Timings& times, const OnSolve& on_solve);

  /// Whether the configuration has the session's `execution` keys.
  bool suits(const Config& config) const;
  /// Later solves are not extrapolated from earlier ones.
  void restart_extrapolation() { solver_.restart_extrapolation(); }
  Executor& executor() const { return *device_.executor; }
  LoadedProblem& problem() { return *problem_; }
  const LinearSolver& solver() const { return solver_; }
  /// Where a time run stood at the last call of `on_solve`.
  const RunPosition& position() const { return position_; }
  /// Only a mesh that adapts has a summary.
  std::optional<RefinementSummary> refinement() const;

  /// Fills in what the last solve was, and how it ran.
  void describe(Report& report) const;
  /// Adds this session's memory and graph counts.
  void add_totals(Report& report) const;

 private:
  void solve_adaptively(Refiner& refiner, const Config& config, Timings& times, const OnSolve& on_solve);
  void solve_in_time(const TimeInterval& time, const Config& config, Timings& times, const OnSolve& on_solve);
  /// Fits the mesh to a starting field from a file. Says whether it is then fitted to the coming steps.
  bool resume_on_mesh(Refiner& refiner, TimeStepper& stepper, const TimeInterval& time, const Config& config);
  void take_back_step(TimeStepper& stepper, bool is_regridded);
  void reset_solution(const Config& config, Timings& times);
  bool is_stopping() const { return on_any_rank(device_.ranks.get(), executor().stop_requested()); }
  bool may_abandon() const;
  void set_up(Timings& times, const std::function<void()>& work) const;
  void judge(Timings& times, const std::function<void()>& estimate) const;
  void regrid(Timings& times, const std::function<void()>& work) const;
  void change_mesh(Timings& times, const std::function<void()>& work) const;
  void hand_over_operator(const Config& config, Timings& times);
  void solve_columns(const Config& config, int count, const SolvePlace& place, Timings& times,
                     const OnSolve& on_solve);
  void time_solve(const Config& config, std::span<const SolveVectors> columns, const SolvePlace& place,
                  Timings& times, const std::function<void()>& solve);
  SolveResult solve_system(const Config& config, bool matrix_changed, const SolvePlace& place, Timings& times);

  Options options_;
  MemoryKind memory_;
  SessionHooks hooks_;
  ChosenDevice device_;
  std::string device_name_;
  std::unique_ptr<LoadedProblem> problem_;
  GraphCounts earlier_problems_graphs_;
  LinearSolver solver_;
  bool solver_has_operator_ = false;
  RunPosition position_;
};

}  // namespace graphsolve
