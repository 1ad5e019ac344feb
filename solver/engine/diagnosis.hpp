#pragma once

#include <string>
#include <vector>

#include "graphsolve/options.hpp"
#include "solver/krylov/stopping.hpp"
#include "solver/operators/csr/matrix_regions.hpp"
#include "solver/operators/linear_operator.hpp"

namespace graphsolve {

/// Whether the method itself fell short, as opposed to a success, a stop, a stale graph or a bad matrix.
constexpr bool is_failure_of_method(Status status) {
  return status >= Status::max_iterations && status <= Status::not_finite;
}

/// What is known about a solve besides its result.
struct Circumstances {
  const Options& options;
  /// It is that of the solver's last solve, which need not be the one that gave the result.
  const Outcome& outcome;
  bool is_asymmetric;
  /// It may be null.
  const LinearOperator* a;
  NearlySealed nearly_sealed;
  /// A factorisation has found the matrix singular.
  bool is_singular;
};

/// The remarks say why a solve did not converge and what to try; that a null space removed part of b; that the
/// rows' scales or their rounding may hide an error. There are none if all is well.
std::vector<std::string> remarks_on(const SolveResult& result, const Circumstances& known);

}  // namespace graphsolve
