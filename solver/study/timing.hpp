#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "graphs/core/executor.hpp"

namespace graphsolve {

class Stopwatch {
 public:
  double milliseconds() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Wall-clock milliseconds, with the device idle before and after.
template <class Work>
double timed(Executor& executor, const Work& work) {
  executor.synchronize();
  const Stopwatch watch;
  work();
  executor.synchronize();
  return watch.milliseconds();
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

}  // namespace graphsolve
