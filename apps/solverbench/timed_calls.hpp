#pragma once

#include <functional>

#include "graphs/core/executor.hpp"
#include "graphsolve/graphsolve.hpp"

// These helpers serve the tables that time the public interface.
namespace graphsolve::bench {

/// The values are uniform in [−0.5, 0.5].
std::vector<double> random_values(std::int64_t count);
Device device_of(const Executor& executor);
/// Returns the result if it is a success, and throws otherwise.
SolveResult successful(const SolveResult& result);
void launch_and_wait(Replay& graph);

/// The median milliseconds of each piece of work, after a warm-up. They take turns, so that a drifting clock
/// speed stays out of their differences.
std::vector<double> median_times(int repeats, const std::vector<std::function<void()>>& works);

}  // namespace graphsolve::bench
