#pragma once

#include "solver/fields/grid_problem.hpp"

namespace graphsolve {

struct RefinementOptions {
  int max_level = 6;
  /// The largest discretisation error wanted.
  double tolerance = 1e-3;
  /// Refine fully where this is positive.
  Field where{};
  Count max_cells = 50'000'000;
  /// Time steps between regrids.
  Count every = 10;
};

/// What kept the mesh from meeting the tolerance.
enum class RefinementLimit { none, max_level, max_cells, memory };

struct ForeseenError {
  Count cells;
  double error;
};

struct RefinementSummary {
  Count cells = 0;
  /// The root counts as a level.
  int levels = 0;
  /// Solves of a steady problem, or regrids of a time-dependent one.
  Count cycles = 0;
  Count child_launches = 0;
  /// A time-dependent run reports the largest error at any regrid or at the end.
  std::optional<double> estimated_error{};
  RefinementLimit limit = RefinementLimit::none;
  /// Whether the error passed the tolerance between two regrids.
  bool lagged = false;
  /// A steady problem lists what the data alone showed on each mesh, solved or not.
  std::vector<ForeseenError> foreseen{};
};

}  // namespace graphsolve
