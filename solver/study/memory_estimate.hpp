#pragma once

#include "solver/study/config/config.hpp"

namespace graphsolve {

/// The peak bytes that solving this configuration holds on this executor, to about 10%.
std::size_t estimate_memory(const Config& config, const Executor& executor);
/// What each further cell of an adaptive mesh adds to that.
double estimate_bytes_per_refined_cell(const GridProblem& problem, const Config& config);

}  // namespace graphsolve
