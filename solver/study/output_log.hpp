#pragma once

#include <functional>

#include "solver/study/io/files.hpp"
#include "solver/study/io/report.hpp"

namespace graphsolve {

/// Keeps one failing output from costing the others.
class OutputLog {
 public:
  /// Of several ranks only the first writes.
  OutputLog(Report& report, bool writes) : report_(report), writes_(writes) {}

  bool writes() const { return writes_; }

  /// Says whether `write` worked. A failure becomes a warning, so that the report tells of it.
  bool attempt(const std::function<void()>& write) {
    try {
      if (writes_) write();
      return true;
    } catch (const MachineError& error) {
      if (failures_++ == 0) first_failure_ = error.what();
      report_.warn(error.what());
      return false;
    }
  }
  /// Does the same, and lists the file in the report.
  bool write(const Path& file, const std::function<void()>& write) {
    const bool worked = attempt(write);
    if (worked) list(file);
    return worked;
  }
  void warn(const std::string& warning) { report_.warn(warning); }
  void list(const Path& file) { report_.files_written.push_back(file.string()); }

  /// Throws MachineError if anything has failed.
  void require_success() const {
    if (failures_ == 0) return;
    const std::string others =
        failures_ == 1 ? "" : ", and " + std::to_string(failures_ - 1) + " more writes failed";
    throw MachineError(first_failure_ + others + "; all other outputs were written");
  }

 private:
  Report& report_;
  bool writes_;
  Count failures_ = 0;
  std::string first_failure_;
};

}  // namespace graphsolve
