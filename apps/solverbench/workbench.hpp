#pragma once

#include <functional>

#include "apps/solverbench/floor.hpp"
#include "solver/engine/linear_solver.hpp"
#include "solver/operators/csr/csr_operator.hpp"

namespace graphsolve::bench {

struct Settings {
  Device device;
  RunOptions run;
  DeviceLimits limits;
  int repeats = 9;
  /// Larger cases are left out.
  Count max_cells = Count{1} << 28;
  /// Only the cases whose label contains this are run.
  std::string filter;
  bool baselines = true;
  std::vector<std::string> matrix_files;
  /// This is null without a launcher.
  const graphsolve_ranks* ranks = nullptr;

  bool includes(const std::string& label, Count cells) const {
    return cells <= max_cells && label.find(filter) != std::string::npos;
  }
};

/// On a separable grid `auto` would take the transform.
inline Options with_multigrid() { return {.preconditioner = PreconditionerKind::multigrid}; }

Grid unit_box(int dimensions, Count cells_per_axis);

/// Returns the cells along each axis, as a GridMatrix takes them.
std::vector<std::int64_t> counts_of(const Grid& grid);

/// Returns a label such as "256^3".
std::string label_of(const Grid& grid);

/// The diffusion is 1000 in a centred ball of radius 1/4, and 1 outside.
GridCoefficients bubble_in(Executor& executor, const Grid& grid, Buffer<double>& storage);

/// A right-hand side that is uniformly random in [−0.5, 0.5], and a solution vector, on the device.
class Workbench {
 public:
  Workbench(Executor& executor, Count size, int repeats);

  /// The median wall-clock time of `solve` from x = 0, in milliseconds, after a warm-up.
  double time(const std::function<void()>& solve) const;

  /// Times a solver in that way, and leaves the last solve's result in `result`.
  double time(LinearSolver& solver, SolveResult& result) const;

  /// Also throws unless the solve converges, and then names it by `label`.
  double time_to_converge(LinearSolver& solver, SolveResult& result, const std::string& label) const;

  struct SetupTimes {
    double setup, refresh;
  };
  /// Returns median times, each up to a graph that is ready to launch. `discard` frees the last repeat's work,
  /// untimed. The others hand their operator to a solver, and return that.
  SetupTimes time_setup(const std::function<void()>& discard, const std::function<LinearSolver&()>& set_up,
                        const std::function<LinearSolver&()>& refresh) const;

  View<const double> b() const { return b_.view(); }
  View<double> x() const { return x_.view(); }

 private:
  Executor& executor_;
  int repeats_;
  Buffer<double> b_, x_;
};

}  // namespace graphsolve::bench
