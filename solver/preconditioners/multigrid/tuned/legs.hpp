#pragma once

#include "solver/preconditioners/multigrid/level.hpp"
#include "solver/preconditioners/multigrid/tuned/columns.hpp"

// Each leg of the cycle on one level as a single GPU kernel. They give the bits of the two kernels that they
// replace, with half the launches and half the memory traffic; legs.cu runs them.
namespace graphsolve {

/// SmoothFromZero, then RestrictResidual.
template <class Op>
struct DownLeg {
  static constexpr const char* name = "two sweeps from zero, residual, restrict";
  static constexpr bool device_only = true;
  static constexpr int dimensions = Op::dimensions;
  using T = typename Op::T;
  Level<Op> level;
  const T* b;
  T* x;
  T* coarse_b;
};

/// CorrectAndSweep, then Sweep or SweepAndDot. `result` cannot be x, which other blocks still read.
template <class Op, bool WithDot>
struct UpLeg {
  static constexpr const char* name = WithDot ? "prolong, two sweeps, r·z" : "prolong, two sweeps";
  static constexpr bool device_only = true;
  static constexpr int dimensions = Op::dimensions;
  using T = typename Op::T;
  Level<Op> level;
  const T* b;
  const T* x;
  const T* coarse_x;
  T* result;
  double* dot;
  /// The cells that count towards the dot product.
  Selection summed{};
};

/// Legs need rows that are whole 16-byte words, cells of one size, and every axis halved evenly.
template <class Coefficients, int D>
bool suits_legs(const Level<LevelOperator<Coefficients, D>>& level) {
  const Stencil<Coefficients, D>& stencil = level.op.stencil;
  for (int a = 0; a < D; ++a) {
    if (stencil.lattice.cells[a] != 2 * level.parentage.coarse.cells[a] || level.parentage.shift[a] == 0)
      return false;
    if (level.child_weights[a].last_child != level.child_weights[a].inner) return false;
  }
  return stencil.lattice.cells[0] % patch_width == 0;
}

}  // namespace graphsolve
