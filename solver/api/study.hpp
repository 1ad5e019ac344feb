#pragma once

#include <atomic>

#include "solver/config/config_file.hpp"
#include "solver/io/report.hpp"

namespace graphsolve {

struct StudyOptions {
  /// Solve again on the CPU, and report the difference.
  bool verify = false;
  /// Timed solves after one warm-up; 0 solves once.
  int repeat = 0;
  std::optional<Path> graph_file{};
  const std::atomic<bool>* stop_request = nullptr;
};

struct CheckedStudy {
  /// For the largest sweep point.
  std::size_t memory_bytes = 0;
  std::vector<std::string> warnings;
};

/// Checks every sweep point, with its fields' values, and the output paths. Solves and writes nothing.
CheckedStudy check_study(ConfigFile& file, const StudyOptions& options = {});

/// Solves every sweep point and time step, and writes the outputs. If an error ends the run midway, what has
/// been solved is written before it is thrown.
Report run_study(ConfigFile& file, const StudyOptions& options = {});

}  // namespace graphsolve
