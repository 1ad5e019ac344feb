#include "apps/solverbench/timed_calls.hpp"

#include <fmt/format.h>

#include <random>

#include "solver/study/timing.hpp"

namespace graphsolve::bench {

std::vector<double> random_values(std::int64_t count) {
  std::mt19937_64 random(count);
  std::uniform_real_distribution<double> uniform(-0.5, 0.5);
  std::vector<double> values(count);
  for (double& value : values) value = uniform(random);
  return values;
}

Device device_of(const Executor& executor) { return executor.is_gpu() ? Device::gpu() : Device::cpu(); }

SolveResult successful(const SolveResult& result) {
  if (!is_success(result.status))
    throw Error(fmt::format("a solve ended with status {}", name_of(result.status)));
  return result;
}

void launch_and_wait(Replay& graph) {
  graph.launch();
  graph.wait();
}

std::vector<double> median_times(int repeats, const std::vector<std::function<void()>>& works) {
  std::vector<std::vector<double>> times(works.size());
  for (int repeat = 0; repeat <= repeats; ++repeat) {
    for (std::size_t n = 0; n < works.size(); ++n) {
      const Stopwatch watch;
      works[n]();
      if (repeat > 0) times[n].push_back(watch.milliseconds());
    }
  }
  std::vector<double> medians;
  medians.reserve(times.size());
  for (const std::vector<double>& each : times) medians.push_back(median(each));
  return medians;
}

}  // namespace graphsolve::bench
