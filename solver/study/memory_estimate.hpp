#pragma once

#include "solver/study/config/config.hpp"

namespace graphsolve {

/// The peak bytes that solving this configuration holds on this executor, to about 10%.
std::size_t estimate_memory(const Config& config, const Executor& executor);

}  // namespace graphsolve
