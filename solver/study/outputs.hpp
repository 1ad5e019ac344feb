#pragma once

#include "solver/study/io/page/chart.hpp"
#include "solver/study/session.hpp"
#include "solver/study/snapshots.hpp"

namespace graphsolve {

/// Writes a run's files and remembers their names. The solution is that of the report's last solve.
class Outputs {
 public:
  Outputs(OutputOptions options, const std::optional<std::string>& graph_file, Report& report,
          const Communicator* ranks = nullptr);
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  /// Before the solve, this refuses a name that is used twice, cannot be written, or is an input other than the
  /// starting field.
  void check(const PathsWithKeys& inputs) const;

  /// Returns the steps that an earlier part of the run has taken; see Snapshots.
  Count resume(const Config& config, Count point) { return snapshots_.resume(config, point); }
  /// Writes the solution under names like u_0003_000010.npy, if it is time to. `point` and `step` count from 1;
  /// the first is 0 without a sweep, and the second without time.
  void write_snapshot(Session& session, Count point, Count step);

  /// Copies the solution and the graph to the host, as far as the outputs need them.
  void keep_solution(Session& session);
  /// Adds the report's residual history to the page's chart, if this point is among those that it shows.
  void keep_history(Count index, Count points);

  /// Writes the session's solution, or with null the one that was kept.
  void write_solutions(Session* session);
  void write_system_and_graph(Session& session);
  /// The page shows the solution, so this comes after `write_solutions`.
  void write_reports(const std::function<std::string()>& configuration);
  /// Nothing above throws for a file that cannot be written. This does, once all the others are safe.
  void require_success() const { log_.require_success(); }

 private:
  /// The solutions come first in the list.
  std::vector<Path> all_paths() const;
  void refuse_meetings(const Path& path, std::span<const Path> others) const;
  bool needs_solution() const { return !options_.solutions.empty() || options_.html; }
  Solution download_solution(Session& session) const;
  void write_system(Session& session, const Path& folder);

  OutputOptions options_;
  std::optional<Path> graph_file_;
  Report& report_;
  bool is_shared_;
  OutputLog log_;
  Snapshots snapshots_;
  std::optional<Solution> solution_;
  Program program_;
  std::vector<Series> histories_;
};

}  // namespace graphsolve
