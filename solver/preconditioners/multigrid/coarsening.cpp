#include "solver/preconditioners/multigrid/coarsening.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace graphsolve {
namespace {

/// An axis is halved unless another is coupled this many times more strongly. It stays clear of 2, a common
/// ratio, where noise in typical values would flip the plan.
constexpr double tolerated_anisotropy = 1.8;

}  // namespace

std::vector<LevelPlan> plan_levels(const std::array<UniformAxis, 3>& grid) {
  std::vector<LevelPlan> levels{{grid}};
  while (levels.size() < 2 || levels.back().extent().cells() > 1) {
    LevelPlan& fine = levels.back();
    const double strongest =
        std::max({coupling_of(fine.axes[0]), coupling_of(fine.axes[1]), coupling_of(fine.axes[2])});
    for (int a = 0; a < 3; ++a) {
      const bool is_weak = tolerated_anisotropy * coupling_of(fine.axes[a]) < strongest;
      fine.halves[a] = fine.axes[a].cells > 1 && !is_weak;
    }
    levels.push_back(fine.coarser());
  }
  return levels;
}

std::vector<double> RoughWaves::sweep_weights(int sweeps) const {
  std::vector<double> roots(sweeps);
  for (int n = 0; n < sweeps; ++n) {
    roots[n] = root_at(std::cos(std::numbers::pi * (n + 0.5) / sweeps));
  }
  return weights_with_roots(std::move(roots));
}

std::vector<double> weights_with_roots(std::vector<double> roots) {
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
