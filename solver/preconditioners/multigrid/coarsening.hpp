#pragma once

#include <vector>

#include "solver/operators/grid/axis_couplings.hpp"

namespace graphsolve {

struct RoughWaves {
  double lowest, highest;

  /// For Jacobi sweeps that together are the Chebyshev polynomial over this interval.
  std::vector<double> sweep_weights(int sweeps) const;
};

/// One level's geometry. With variable coefficients, an axis's diffusion is a typical value.
struct LevelPlan {
  std::array<UniformAxis, 3> axes;
  /// The axes whose cells the next level joins in pairs. With an odd count the last coarse cell takes one or
  /// three, whichever keeps it between half and one and a half times as wide as the others.
  std::array<bool, 3> halves{};

  Extent extent() const { return {axes[0].cells, axes[1].cells, axes[2].cells}; }
  Lattice lattice() const { return {extent(), {axes[0].periodic, axes[1].periodic, axes[2].periodic}}; }

  /// A diagonal D for which no eigenvalue of D⁻¹A exceeds 2. Bit a of `last_axes` asks for a cell that is last
  /// along axis a. Walls do not change it: against a mirror image, a cell by a wall is like any other.
  double smoother_diagonal(double reaction, unsigned last_axes = 0) const;

  /// The eigenvalues of D⁻¹A for the waves that the next level cannot hold. Unless the coefficients are
  /// `uniform`, it must reach up to 2.
  RoughWaves rough_waves(double reaction, bool uniform) const;

  /// For two sweeps.
  std::array<double, 2> smoother_weights(double reaction, bool uniform) const;
};

/// From the grid down to a single cell, with at least two levels. Only strongly coupled axes are halved,
/// because a point smoother leaves the error rough along the weak ones.
std::vector<LevelPlan> plan_levels(const std::array<UniformAxis, 3>& grid);

}  // namespace graphsolve
