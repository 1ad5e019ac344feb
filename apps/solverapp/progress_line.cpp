#include "progress_line.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>

namespace graphsolve::app {
namespace {

using namespace std::chrono_literals;

std::atomic<bool> is_drawn = false;

void put(std::string_view text) {
  [[maybe_unused]] const auto written = write(STDERR_FILENO, text.data(), text.size());
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool is_in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

}  // namespace

bool ProgressLine::is_wanted() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void ProgressLine::erase() {
  if (is_drawn.exchange(false)) put("\r\033[K");
}

ProgressLine::ProgressLine() : drawer_([this] { keep_drawing(); }) {}

ProgressLine::~ProgressLine() {
  {
    const std::scoped_lock lock(mutex_);
    has_ended_ = true;
  }
  ended_.notify_one();
  drawer_.join();
  erase();
}

void ProgressLine::show(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  text_ = text;
}

void ProgressLine::keep_drawing() {
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  for (auto pause = 500ms; !ended_.wait_for(lock, pause, [this] { return has_ended_; }); pause = 100ms) {
    const std::string line =
        '[' + std::to_string((std::chrono::steady_clock::now() - start) / 1s) + " s] " + text_;
    lock.unlock();
    if (!is_in_background()) {
      is_drawn = true;
      // A line that wrapped could not be erased.
      put('\r' + line.substr(0, terminal_columns() - 1) + "\033[K");
    }
    lock.lock();
  }
}

}  // namespace graphsolve::app
