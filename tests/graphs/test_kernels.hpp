#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/executor.hpp"
#include "graphs/core/view.hpp"

namespace graphsolve::testing {

struct AddValue {
  static constexpr const char* name = "add \"value\"";
  View<double> x;
  double value;

  GS_HD void operator()(const Cell& cell) const { x[cell.index] += value; }
};

struct SetCounter {
  static constexpr const char* name = "set counter";
  Flag* counter;
  Flag value;

  GS_HD void operator()() const { *counter = value; }
};

struct CountDown {
  static constexpr const char* name = "count down";
  Flag* counter;

  GS_HD void operator()() const { --*counter; }
};

struct RunUntilStopped {
  static constexpr const char* name = "run until stopped";
  Flag* running;
  RunControl* control;

  GS_HD void operator()() const {
    ++control->progress.steps;
    if (control->stop != 0) *running = 0;
  }
};

/// Adds each cell's coordinates, encoded, to its entry; a false promise of being inner makes it negative.
template <int D>
struct MarkCells : StoresTotal<Tally> {
  static constexpr const char* name = "mark cells";
  static constexpr int dimensions = D;
  static constexpr int batch = 4;
  Extent extent;
  View<double> marks;

  GS_HD double read(const Cell& cell) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (D > 1 && cell.is_inner(axis) && (cell.at[axis] == 0 || cell.at[axis] >= extent[axis] - 2)) return -1;
    }
    const Count position = cell.at[0] + extent[0] * (cell.at[1] + extent[1] * cell.at[2]);
    return static_cast<double>(1 + (D == 1 ? cell.index : position));
  }
  GS_HD void operator()(const Cell& cell, double mark, Tally& sum) const {
    marks[cell.index] += mark;
    sum.add(static_cast<Count>(mark));
  }
};

struct MeasureNorm : StoresTotal<Norm<ReproducibleSum>> {
  static constexpr const char* name = "norm";
  View<const double> x;

  GS_HD void operator()(const Cell& cell, Norm<ReproducibleSum>& norm) const { norm.add(x[cell.index]); }
};

/// Reverses x through the team's scratch memory, which needs a barrier between the two passes.
struct Reverse {
  static constexpr const char* name = "reverse";
  static constexpr std::size_t scratch_bytes = 3000 * sizeof(double);
  View<double> x;

  struct Copy {
    View<const double> from;
    double* to;
    bool backwards;

    GS_HD void operator()(const Cell& cell) const {
      to[cell.index] = from[backwards ? static_cast<Index>(from.size) - 1 - cell.index : cell.index];
    }
  };

  template <class Team>
  GS_HD void operator()(const Team& team) const {
    auto* scratch = static_cast<double*>(team.scratch);
    team.run(x.size, Copy{x, scratch, true});
    team.run(x.size, Copy{{scratch, x.size}, x.data, false});
  }
};

}  // namespace graphsolve::testing
