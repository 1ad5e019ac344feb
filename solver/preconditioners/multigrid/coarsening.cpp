#include "solver/preconditioners/multigrid/coarsening.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace graphsolve {
namespace {

/// An axis is halved unless another is coupled this many times more strongly. It stays clear of 2, a common
/// ratio, where noise in typical values would flip the plan.
constexpr double tolerated_anisotropy = 1.8;

/// Giving up the very smoothest rough waves damps the rest better; measured, it saves one iteration in nine.
constexpr double lower_end_factor = 1.25;

double coupling_of(const UniformAxis& axis) { return axis.cells > 1 ? axis.coupling() : 0; }

UniformAxis halved(UniformAxis axis) {
  const bool odd = axis.cells % 2 != 0;
  const bool last_stays_alone = odd && axis.last_width >= axis.width;
  if (!last_stays_alone) axis.last_width += odd ? 2 * axis.width : axis.width;
  axis.cells = axis.cells / 2 + (last_stays_alone ? 1 : 0);
  axis.width *= 2;
  return axis;
}

}  // namespace

std::vector<LevelPlan> plan_levels(const std::array<UniformAxis, 3>& grid) {
  std::vector<LevelPlan> levels{{grid}};
  while (levels.size() < 2 || levels.back().extent().cells() > 1) {
    LevelPlan& fine = levels.back();
    LevelPlan coarse{fine.axes};
    const double strongest =
        std::max({coupling_of(fine.axes[0]), coupling_of(fine.axes[1]), coupling_of(fine.axes[2])});
    for (int a = 0; a < 3; ++a) {
      const bool is_weak = tolerated_anisotropy * coupling_of(fine.axes[a]) < strongest;
      fine.halves[a] = fine.axes[a].cells > 1 && !is_weak;
      if (fine.halves[a]) coarse.axes[a] = halved(fine.axes[a]);
    }
    levels.push_back(coarse);
  }
  return levels;
}

double LevelPlan::smoother_diagonal(double reaction, unsigned last_axes) const {
  double diagonal = reaction;
  for (unsigned a = 0; a < 3; ++a) {
    const UniformAxis& axis = axes[a];
    if (axis.cells == 1) {  // Its walls act on every cell, as a reaction does.
      const auto single = axis.couplings<double>(1);
      diagonal += single.first_wall + single.last_wall;
    } else {
      const double width = ((last_axes >> a) & 1U) != 0 ? axis.last_width : axis.width;
      diagonal += 2 * axis.diffusion / (width * width);
    }
  }
  return diagonal;
}

RoughWaves LevelPlan::rough_waves(double reaction, bool uniform) const {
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

std::array<double, 2> LevelPlan::smoother_weights(double reaction, bool uniform) const {
  if (!(smoother_diagonal(reaction) > 0)) return {0, 0};
  const std::vector<double> weights = rough_waves(reaction, uniform).sweep_weights(2);
  return {weights[0], weights[1]};
}

std::vector<double> RoughWaves::sweep_weights(int sweeps) const {
  std::vector<double> roots(sweeps);
  for (int n = 0; n < sweeps; ++n) {
    // Rounded, because maths libraries differ in the last bit.
    const double cosine = std::round(0x1p30 * std::cos(std::numbers::pi * (n + 0.5) / sweeps)) * 0x1p-30;
    roots[n] = (highest + lowest) / 2 - (highest - lowest) / 2 * cosine;
  }
  // Each root is the farthest from those before it (Leja's order), so that rounding errors do not build up.
  for (auto next = roots.begin() + 1; next < roots.end(); ++next) {
    const auto distance = [&](double root) {
      return std::accumulate(roots.begin(), next, 1.0,
                             [&](double product, double used) { return product * std::fabs(root - used); });
    };
    std::iter_swap(next, std::ranges::max_element(next, roots.end(), {}, distance));
  }
  for (double& root : roots) root = 1 / root;
  return roots;
}

}  // namespace graphsolve
