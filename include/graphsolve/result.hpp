#pragma once

#include <cstdint>
#include <string_view>

#include "graphsolve/export.h"

namespace graphsolve {

/// Why a solve stopped. The first two are successes; docs/equations.md describes each.
enum class Status : std::int32_t {
  converged,
  rounding_limit,
  max_iterations,
  stagnated,
  breakdown,
  indefinite,
  diverged,
  not_finite,
  interrupted,
  /// Refinement ended before its tolerance was met. Only a whole study ends like this, never one solve.
  refinement_limit,
  /// The caller's graph was captured before the solver last changed. Nothing was solved.
  stale_graph,
  /// No solve has run yet.
  not_run,
  /// The last `enqueue_update` read a value that `update` would refuse. x was left alone.
  bad_matrix,
};

GRAPHSOLVE_API std::string_view name_of(Status status);

/// Whether x is as good as asked for, or as its precision allows.
constexpr bool is_success(Status status) {
  return status == Status::converged || status == Status::rounding_limit;
}

/// How a solve went. It is plain data, which a kernel can read too.
struct SolveResult {
  Status status = Status::not_run;
  std::int64_t iterations = 0;
  /// ‖b − Ax‖ / ‖b‖, computed afresh from the returned x; 0 when both are 0.
  double relative_residual = 0;
  /// The relative residual that rounding alone may leave: ε·‖|A||x|‖ / ‖b‖, with the ε of x's type.
  double rounding_floor = 0;
  /// With a null space, this is the norm of the constants taken out of b, over that of the whole b.
  double projected_out = 0;
  /// The relative residual with each row divided by its diagonal. It is measured only when a blocking solve
  /// succeeds on a CSR matrix whose diagonal spans over a factor of 1000, and is otherwise 0.
  double scaled_residual = 0;
};

}  // namespace graphsolve
