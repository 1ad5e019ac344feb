#pragma once

#include "apps/solverbench/workbench.hpp"

namespace graphsolve::bench {

struct BaselineRun {
  double milliseconds;
  /// By the recurrence, after the last iteration.
  double relative_residual;
};

/// Textbook CG from cuSPARSE and cuBLAS calls, for a fixed number of iterations. Either the host reads each dot
/// product, or the scalars stay on the device and all iterations are one graph.
BaselineRun time_library_cg(Executor& gpu, const CsrOperator& a, const Workbench& vectors, int iterations,
                            bool in_graph);

}  // namespace graphsolve::bench
