#pragma once

#include <numbers>
#include <vector>

#include "solver/linalg/scaling.hpp"
#include "solver/operators/grid/axis_couplings.hpp"

namespace graphsolve {

/// The weights of Jacobi sweeps that together are the polynomial with these roots. The first root stays the
/// first.
std::vector<double> weights_with_roots(std::vector<double> roots);

/// The interval of D⁻¹A's eigenvalues that a smoother must damp.
struct RoughWaves {
  double lowest, highest;

  /// The weights of Jacobi sweeps that together are the Chebyshev polynomial over this interval.
  std::vector<double> sweep_weights(int sweeps) const;
  /// A kernel can call this, which gives the same for two sweeps.
  GS_HD std::array<double, 2> two_weights() const {
    return {1 / root_at(std::numbers::sqrt2 / 2), 1 / root_at(-std::numbers::sqrt2 / 2)};
  }

  /// The cosine is rounded, because maths libraries differ in the last bit.
  GS_HD double root_at(double cosine) const {
    return (highest + lowest) / 2 - (highest - lowest) / 2 * (std::round(0x1p30 * cosine) * 0x1p-30);
  }
};

GS_HD double coupling_of(const UniformAxis& axis) { return axis.cells > 1 ? axis.coupling() : 0; }

/// With an odd count the last coarse cell takes one or three, whichever keeps it between half and one and a
/// half times as wide as the others.
GS_HD UniformAxis halved(UniformAxis axis) {
  const bool odd = axis.cells % 2 != 0;
  const bool last_stays_alone = odd && axis.last_width >= axis.width;
  if (!last_stays_alone) axis.last_width += odd ? 2 * axis.width : axis.width;
  axis.cells = axis.cells / 2 + (last_stays_alone ? 1 : 0);
  axis.width *= 2;
  return axis;
}

/// One level's geometry. With variable coefficients, an axis's diffusion is a typical value.
struct LevelPlan {
  std::array<UniformAxis, 3> axes;
  /// The axes whose cells the next level joins in pairs.
  std::array<bool, 3> halves{};

  Extent extent() const { return {axes[0].cells, axes[1].cells, axes[2].cells}; }
  Lattice lattice() const { return {extent(), {axes[0].periodic, axes[1].periodic, axes[2].periodic}}; }

  GS_HD LevelPlan coarser() const {
    LevelPlan coarse{axes};
    for (int a = 0; a < 3; ++a) {
      if (halves[a]) coarse.axes[a] = halved(axes[a]);
    }
    return coarse;
  }

  /// A diagonal D for which no eigenvalue of D⁻¹A exceeds 2. Bit a of `last_axes` asks for a cell that is last
  /// along axis a. Walls do not change it: against a mirror image, a cell by a wall is like any other.
  GS_HD double smoother_diagonal(double reaction, unsigned last_axes = 0) const {
    double diagonal = reaction;
    for (unsigned a = 0; a < 3; ++a) {
      const UniformAxis& axis = axes[a];
      const double width = ((last_axes >> a) & 1U) != 0 ? axis.last_width : axis.width;
      // The walls of a single cell act on every cell, as a reaction does.
      diagonal += axis.cells == 1 ? axis.wall_conductance() : 2 * axis.diffusion / (width * width);
    }
    return diagonal;
  }

  /// The eigenvalues of D⁻¹A for the waves that the next level cannot hold. Unless the coefficients are
  /// `uniform`, the interval must reach up to 2.
  GS_HD RoughWaves rough_waves(double reaction, bool uniform) const {
    // Giving up the very smoothest rough waves damps the rest better, which saves one iteration in nine.
    constexpr double lower_end_factor = 1.25;
    const double diagonal = smoother_diagonal(reaction);
    double couplings = 0;
    double weakest_halved = 0;
    bool even_widths = true;
    for (int a = 0; a < 3; ++a) {
      const double coupling = coupling_of(axes[a]);
      couplings += coupling;
      if (halves[a] && (weakest_halved == 0 || coupling < weakest_halved)) weakest_halved = coupling;
      even_widths = even_widths && axes[a].last_width == axes[a].width;
    }
    // The smoothest such wave is four cells long along one halved axis.
    const double lowest = 1 - 2 * (couplings - weakest_halved * lower_end_factor) / diagonal;
    const double highest = uniform && even_widths ? 1 + 2 * couplings / diagonal : 2;
    return {lowest, highest};
  }

  template <class T>
  GS_HD std::array<T, 2> smoother_weights(double reaction, bool uniform) const {
    if (!(smoother_diagonal(reaction) > 0)) return {0, 0};
    const std::array<double, 2> weights = rough_waves(reaction, uniform).two_weights();
    return {static_cast<T>(weights[0]), static_cast<T>(weights[1])};
  }

  /// A power of two that brings the finest level's coefficients near 1, within reach of FP32.
  GS_HD double scale(double typical_reaction) const {
    return 1 / power_of_two_near(smoother_diagonal(typical_reaction));
  }
};

/// The coarsest level's one equation is nearly singular when walls and reaction hardly hold the solution.
/// Solving it exactly would blow rounding errors up, so its diagonal is kept above this and CG finds that one
/// mode.
template <class T>
GS_HD double least_coarsest_diagonal(const LevelPlan& finest, const LevelPlan& coarsest, double scale) {
  double weakest = 0;
  for (int a = 0; a < 3; ++a) {
    const double coupling = coarsest.axes[a].coupling();
    if (finest.axes[a].cells > 1 && (weakest == 0 || coupling < weakest)) weakest = coupling;
  }
  return std::max<double>(64 * std::numeric_limits<T>::epsilon() * (scale * weakest),
                          std::numeric_limits<T>::min());
}

/// The levels lead from the grid down to a single cell, and are at least two. Only strongly coupled axes are
/// halved, because a point smoother leaves the error rough along the weak ones.
std::vector<LevelPlan> plan_levels(const std::array<UniformAxis, 3>& grid);

}  // namespace graphsolve
