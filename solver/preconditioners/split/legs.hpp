#pragma once

#include "solver/preconditioners/split/finest_cycle_kernels.hpp"

// Each leg of the cycle on the finest level as a single GPU kernel. They give the bits of the kernels that they
// replace; legs.cu runs them.
namespace graphsolve {

/// SmoothFromZero, CellResiduals and RestrictBlocks.
template <int D>
struct SplitLegDown {
  static constexpr const char* name = "two sweeps from zero, residual, restrict";
  static constexpr bool device_only = true;
  static constexpr int dimensions = D;
  FinestOperator<float, D> op;
  BlockTransfer<float> transfer;
  const float* b;
  float* x;
};

/// CorrectBlocks, two sweeps and MeasureCycle. `result` cannot be x, which other blocks still read.
template <int D>
struct SplitLegUp {
  static constexpr const char* name = "prolong, two sweeps, r·z";
  static constexpr bool device_only = true;
  static constexpr int dimensions = D;
  FinestOperator<float, D> op;
  BlockTransfer<float> transfer;
  const float* b;
  const float* x;
  float* result;
  /// With no `rho` the leg measures nothing.
  CycleOutcome<float> outcome;
};

}  // namespace graphsolve
