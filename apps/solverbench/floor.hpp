#pragma once

#include "solver/engine/linear_solver.hpp"

// The least time that a solve could take as it is designed: each kernel moves its arrays once, at the speed of
// a copy, or else costs one launch.
namespace graphsolve::bench {

struct DeviceLimits {
  /// This counts the bytes that a large copy reads, and those that it writes.
  double bytes_per_second = 0;
  /// A one-thread kernel takes this long in a graph, if it depends on the one before.
  double seconds_per_launch = 0;

  /// `bytes` is the traffic of the solver's last solve, which took one run of so many iterations.
  double floor_milliseconds(double bytes, const LinearSolver& solver, Count iterations) const;
};

DeviceLimits measure_limits(Executor& executor);

/// What CG moves outside its preconditioner.
struct CgTraffic {
  Count rows;
  /// This is zero for a stencil of constants, which is applied twice instead of having its product stored.
  double matrix_bytes;
  bool is_preconditioned;

  double bytes(Count iterations) const;
};

double geometric_cycle_bytes(const Grid& grid, bool has_stored_coefficients);
double algebraic_cycle_bytes(const std::vector<LevelSize>& levels);

}  // namespace graphsolve::bench
