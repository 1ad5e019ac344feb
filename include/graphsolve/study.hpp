#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graphsolve/errors.hpp"
#include "graphsolve/ranks.h"
#include "graphsolve/result.hpp"

namespace graphsolve {

struct StudyOptions {
  /// The study solves again on the CPU, and reports the difference.
  bool verify = false;
  /// So many timed solves follow one warm-up. With 0 the study solves once.
  int repeat = 0;
  /// The recorded solve is written to this file as Graphviz DOT.
  std::optional<std::string> graph_file{};
  /// Setting it ends the run and keeps its result. A signal handler may do so.
  const std::atomic<bool>* stop_request = nullptr;
  /// It is called once, after reading and the first set-up, which do not look at `stop_request`. Until then
  /// there is nothing to keep.
  std::function<void()> before_first_solve{};
  /// It gets a line for a person, such as "iteration 120, residual 3.1e-05, about 4 s left", up to ten times a
  /// second. It is called on the solving thread, and must not throw.
  std::function<void(const std::string&)> show_progress{};
};

struct StudyCheck {
  /// The configuration with all its defaults, and with the memory estimate as a comment.
  std::string yaml;
  std::vector<std::string> warnings;
};

struct StudyResult {
  /// If any solve failed, this is the status of the first that did.
  Status status = Status::not_run;
  /// Whether every expectation held; with no `expect` block, whether the status is a success.
  bool as_expected = false;
  /// The JSON report, and a few lines for a person.
  std::string report, summary;
  /// `output.report` is "-": the caller is to print the report.
  bool prints_report = false;
  /// Why `device: auto` ended on the CPU, if it did.
  std::string device_note;
  std::vector<std::string> warnings, missed_expectations;
};

/// A whole configuration, as solverapp runs it; docs/configuration.md describes the keys.
class GRAPHSOLVE_API Study {
 public:
  /// The configuration starts empty, and `set` fills it.
  Study();
  static Study load(const std::string& path);
  static Study parse(const std::string& yaml);
  Study(Study&& other) noexcept;
  Study& operator=(Study&& other) noexcept;
  ~Study();

  /// Returns a JSON Schema of configurations.
  static std::string schema();

  /// Applies "dotted.key=YAML value".
  void set(const std::string& assignment);
  /// Sets a key to a text that is not parsed, such as a path. `source` names it in errors.
  void set_text(const std::string& key, const std::string& text, const std::string& source);

  /// Validates everything, but neither solves nor writes.
  StudyCheck check(const StudyOptions& options = {});
  /// Solves, and writes the outputs.
  StudyResult run(const StudyOptions& options = {});
  /// Does the same on several ranks, which must all call it. It splits the problem, and rank 0 writes.
  StudyResult run(const graphsolve_ranks& ranks, const StudyOptions& options = {});

 private:
  struct State;
  State& state() const;

  std::unique_ptr<State> state_;
};

/// Returns the library's version, such as "0.1.0".
GRAPHSOLVE_API const char* version();

/// Returns a line for each GPU, or why there is none, and one for the CPU.
GRAPHSOLVE_API std::string list_devices();

}  // namespace graphsolve
