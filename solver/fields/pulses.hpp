#pragma once

#include "solver/fields/time_stepper.hpp"

namespace graphsolve {

/// A warning for each source, reaction or wall value that more than doubles between two time steps and is back
/// by the next. No step would feel that.
std::vector<std::string> warn_of_missed_pulses(const GridProblem& problem, const TimeInterval& time);

}  // namespace graphsolve
