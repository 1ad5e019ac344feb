#pragma once

namespace graphsolve {

/// Shows in a profiler as an NVTX range in the domain GraphSolve, for as long as it lives.
class Phase {
 public:
  explicit Phase(const char* name);
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;
  ~Phase();
};

}  // namespace graphsolve
