#pragma once

#include "solver/api/session.hpp"

namespace graphsolve {

/// Writes a run's files and remembers their names.
class Outputs {
 public:
  Outputs(OutputOptions options, std::optional<Path> graph_file, Report& report);

  /// Before the solve: refuses a name that is used twice, cannot be written, or is an input other than the
  /// starting field.
  void check(const PathsWithKeys& inputs) const;

  /// Writes the solution under names like u_0010.npy if `count` is a multiple of `every`.
  void write_snapshot(Session& session, Count count, const std::string& suffix);

  void write_solutions(Session& session, const std::string& suffix = "");
  /// The solution, the system and the graph.
  void write_results(Session& session);
  void write_report();

 private:
  void write_system(Session& session, const Path& folder);

  OutputOptions options_;
  std::optional<Path> graph_file_;
  Report& report_;
};

}  // namespace graphsolve
