#pragma once

#include <array>

#include "graphsolve/result.hpp"

namespace graphsolve {

/// The names are in the order of the enumerators.
inline constexpr auto status_names = std::to_array<std::string_view>(
    {"converged", "rounding_limit", "max_iterations", "stagnated", "breakdown", "indefinite", "diverged",
     "not_finite", "interrupted", "refinement_limit", "stale_graph", "not_run", "bad_matrix"});

}  // namespace graphsolve
