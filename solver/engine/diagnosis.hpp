#pragma once

#include <string>
#include <vector>

#include "graphsolve/options.hpp"
#include "solver/krylov/stopping.hpp"
#include "solver/operators/csr/csr_operator.hpp"

namespace graphsolve {

/// Whether the method itself fell short, as opposed to a success, a stop, a stale graph or a bad matrix.
constexpr bool is_failure_of_method(Status status) {
  return status >= Status::max_iterations && status <= Status::not_finite;
}

/// What is known about a solve besides its result.
struct Circumstances {
  const Options& options;
  /// Of the solver's last solve.
  const Outcome& outcome;
  bool is_asymmetric;
  /// May be null.
  const LinearOperator* a;
  NearlySealed nearly_sealed;
  /// As a factorisation has found it.
  bool is_singular;
};

/// Why a solve did not converge and what to try; that a null space removed part of b; that the rows' scales
/// or their rounding may hide an error. Empty if all is well.
std::vector<std::string> remarks_on(const SolveResult& result, const Circumstances& known);

}  // namespace graphsolve
