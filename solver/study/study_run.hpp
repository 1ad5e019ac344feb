#pragma once

#include "graphsolve/study.hpp"
#include "solver/study/config/config_file.hpp"
#include "solver/study/io/report.hpp"

namespace graphsolve {

struct CheckedStudy {
  /// The estimate for the largest sweep point.
  std::size_t memory_bytes = 0;
  std::vector<std::string> warnings;
};

/// Checks every sweep point, with its fields' values, and the output paths. It neither solves nor writes.
CheckedStudy check_study(ConfigFile& file, const StudyOptions& options = {});

/// Solves every sweep point and time step, and writes the outputs. If an error ends the run midway, what has
/// been solved is written before it is thrown.
/// With ranks it is collective, and every error is thrown on all of them.
Report run_study(ConfigFile& file, const StudyOptions& options = {},
                 const std::shared_ptr<Communicator>& ranks = nullptr);

}  // namespace graphsolve
