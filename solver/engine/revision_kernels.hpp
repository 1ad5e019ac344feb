#pragma once

#include "graphs/core/portable.hpp"
#include "graphsolve/result.hpp"

// A graph that the caller has captured holds frozen arguments, and the solver cannot patch it. These two
// kernels put the work in a loop that runs once, or not at all if the solver has changed since.
namespace graphsolve {

struct Revision {
  /// When the solver last changed, by `next_tick`.
  Count changed = 0;
  Flag may_run = 0;
};

struct CheckRevision {
  static constexpr const char* name = "is this graph current?";
  Revision* revision;
  Count captured;
  /// The second is in pinned host memory.
  std::array<SolveResult*, 2> results;

  GS_HD void operator()() const {
    revision->may_run = revision->changed < captured ? 1 : 0;
    if (revision->may_run == 0) *results[0] = *results[1] = {Status::stale_graph};
  }
};

struct EndRun {
  static constexpr const char* name = "done";
  Revision* revision;

  GS_HD void operator()() const { revision->may_run = 0; }
};

}  // namespace graphsolve
