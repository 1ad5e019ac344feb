#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "graphsolve/graphsolve.hpp"

namespace graphsolve::app {

enum ExitCode { success = 0, not_solved = 1, bad_input = 2, machine_failed = 3, interrupted = 130 };

struct CommandLine {
  std::optional<std::string> config, matrix, rhs, report;
  std::vector<std::string> overrides;
  StudyOptions study;
  bool check = false;
  bool quiet = false;
  bool list_devices = false;
  bool print_schema = false;

  /// The configuration with every option applied.
  Study load_study() const;
};

/// Returns an exit code if there is nothing more to do, as after --help or a mistake.
std::variant<CommandLine, ExitCode> parse_command_line(int argc, const char* const* argv);

}  // namespace graphsolve::app
