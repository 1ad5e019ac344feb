#pragma once

#include <string>
#include <vector>

#include "solver/study/config/options.hpp"
#include "solver/linalg/matrix_traits.hpp"

namespace graphsolve {

/// What `auto` makes of some options.
struct Choice {
  /// The first to try, then the fallbacks. None holds `automatic`.
  std::vector<SolverOptions> attempts;
  /// Why the first was chosen. Empty if the options left nothing to choose.
  std::string reason{};
};

Choice choose_for_grid(const SolverOptions& options);
/// For a matrix that only the caller can apply.
Choice choose_for_operator(const SolverOptions& options);
Choice choose_for_matrix(const SolverOptions& options, const MatrixTraits& traits);

/// Whether another method could do better.
bool calls_for_fallback(const SolveResult& result);

/// These take an attempt.
bool uses_multigrid(const SolverOptions& options);
bool uses_diagonal(const SolverOptions& options);
/// Such as "gmres(30) with ilu0".
std::string name_of(const SolverOptions& options);

}  // namespace graphsolve
