#pragma once

#include <array>
#include <string_view>

namespace graphsolve {

/// Why a solve stopped.
enum class Status {
  converged,
  rounding_limit,
  max_iterations,
  stagnated,
  breakdown,
  indefinite,
  diverged,
  not_finite,
  interrupted,
  /// Never of one solve: refinement ended before its tolerance was met.
  refinement_limit,
};

/// In the order of the enumerators.
inline constexpr std::array<std::string_view, 10> status_names{
    "converged",  "rounding_limit", "max_iterations", "stagnated",   "breakdown",
    "indefinite", "diverged",       "not_finite",     "interrupted", "refinement_limit"};

inline std::string_view name_of(Status status) { return status_names.at(static_cast<std::size_t>(status)); }

/// Whether x is as good as asked for, or as FP64 allows.
inline bool is_success(Status status) {
  return status == Status::converged || status == Status::rounding_limit;
}

}  // namespace graphsolve
