#pragma once

#include <functional>

#include "graphs/core/executor.hpp"
#include "graphsolve/graphsolve.hpp"

// For the tables that time the public interface.
namespace graphsolve::bench {

/// Uniform in [−0.5, 0.5].
std::vector<double> random_values(std::int64_t count);
Device device_of(const Executor& executor);
/// Throws unless it is a success.
SolveResult successful(const SolveResult& result);

/// The median milliseconds of each piece of work, after a warm-up. They take turns, so that a drifting clock
/// speed stays out of their differences.
std::vector<double> median_times(int repeats, const std::vector<std::function<void()>>& works);

}  // namespace graphsolve::bench
