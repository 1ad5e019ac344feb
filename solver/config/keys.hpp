#pragma once

#include "solver/config/setting.hpp"

namespace graphsolve {

/// Refuses keys that are unknown, not built yet, or for the other kind of problem, and adds the defaults.
void complete(Setting& root);

/// The same for a Solver's options, which have no problem.
void complete_options(Setting& root);

}  // namespace graphsolve
