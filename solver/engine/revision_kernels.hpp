#pragma once

#include "graphs/core/portable.hpp"
#include "graphsolve/result.hpp"

// A graph that the caller has captured holds frozen arguments, and the solver cannot patch it. These two put
// the solve in a loop that runs once, or not at all if the solver has changed since.
namespace graphsolve {

struct Revision {
  Count number = 0;
  Flag may_run = 0;
};

struct CheckRevision {
  static constexpr const char* name = "is this graph current?";
  Revision* revision;
  Count captured;
  SolveResult* result;

  GS_HD void operator()() const {
    revision->may_run = revision->number == captured ? 1 : 0;
    if (revision->may_run == 0) *result = {Status::stale_graph};
  }
};

struct EndRun {
  static constexpr const char* name = "done";
  Revision* revision;

  GS_HD void operator()() const { revision->may_run = 0; }
};

}  // namespace graphsolve
