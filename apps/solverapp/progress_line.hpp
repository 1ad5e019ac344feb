#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace graphsolve::app {

/// One line on standard error that is redrawn in place. It appears only once work has taken a while, and is
/// erased at the end.
class ProgressLine {
 public:
  /// Whether a person is watching: both outputs go to a terminal that can erase.
  static bool is_wanted();
  /// A signal handler may call it.
  static void erase();

  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(const std::string& text);

 private:
  void keep_drawing();

  std::mutex mutex_;
  std::condition_variable ended_;
  bool has_ended_ = false;
  std::string text_;
  /// Its own thread keeps the clock going while the solver reads a file, and a slow terminal out of the solve.
  std::thread drawer_;
};

}  // namespace graphsolve::app
