#pragma once

#include <optional>

#include "graphsolve/result.hpp"
#include "solver/study/timing.hpp"

namespace graphsolve {

/// Where a solve stands among those of one sweep point.
struct SolvePlace {
  enum class Kind { only, column, mesh, time_step };

  Kind kind = Kind::only;
  /// It counts from 1.
  Count number = 1;
  /// The share of the point's work that is done before it, and after it. For meshes nobody knows.
  double before = 0, after = 1;
  double t = 0;
};

/// Turns a run's state into a line of text, at most ten times a second.
class ProgressMeter {
 public:
  using Show = std::function<void(const std::string&)>;

  /// With an empty `show` it does nothing.
  explicit ProgressMeter(Show show) : show_(std::move(show)) {}

  /// Shows a line at once, for work that has no heartbeat.
  void announce(const std::string& activity);
  /// The meter must outlive the executor's work.
  void listen_to(Executor& executor);

  void begin_point(Count index, Count count);
  /// A pass is one of the solves of --repeat or --verify.
  void begin_pass(Count index, Count count, std::string name);
  void begin_solve(const SolvePlace& place, Count max_iterations);
  void end_solve(const SolveResult& result);

 private:
  void beat(Executor& executor);
  void observe(const Progress& now);
  std::string describe_place() const;
  std::string describe_time_left() const;
  std::optional<double> share_of_solve() const;

  Show show_;
  Stopwatch watch_;
  /// All times are milliseconds on `watch_`.
  double shown_at_ = 0, solve_began_at_ = 0;
  std::optional<double> first_solve_began_at_, solve_ended_at_;
  Count point_ = 0, points_ = 1, pass_ = 0, passes_ = 1;
  std::string pass_name_;
  SolvePlace place_;
  Count max_iterations_ = 0;
  bool is_solving_ = false;
  Progress latest_;
  /// The samples of this solve, each with the least residual so far.
  std::vector<Progress> samples_;
};

}  // namespace graphsolve
