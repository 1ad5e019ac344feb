#pragma once

#include <variant>

#include "graphs/core/accumulators.hpp"
#include "graphs/core/view.hpp"

// An intake is the pointwise first stage of a preconditioner. It runs inside the kernel that writes the
// residual, which saves a launch and a pass over r. `take` stores its result and returns it. `Z` is the
// type in which the preconditioner ends.
namespace graphsolve {

/// z is r itself.
struct PassResidual {
  using Z = double;
  struct Values {};

  GS_HD static Values read(const Cell& /*cell*/) { return {}; }
  GS_HD static double take(const Cell& /*cell*/, Values /*values*/, double r) { return r; }
};

/// z = factors·r
struct ScaleResidual {
  using Z = double;
  using Values = double;
  const double* factors;
  double* z;

  GS_HD Values read(const Cell& cell) const { return factors[cell.index]; }
  GS_HD double take(const Cell& cell, double factor, double r) const { return z[cell.index] = factor * r; }
};

/// Rounds r to FP32, for a preconditioner that goes on in that precision.
struct NarrowResidual : PassResidual {
  using Z = float;
  float* narrow;
  /// If there are factors, r is multiplied by them first.
  const double* factors = nullptr;

  GS_HD double take(const Cell& cell, Values /*values*/, double r) const {
    narrow[cell.index] = static_cast<float>(factors != nullptr ? factors[cell.index] * r : r);
    return r;
  }
};

using AnyIntake = std::variant<PassResidual, ScaleResidual, NarrowResidual>;

}  // namespace graphsolve
