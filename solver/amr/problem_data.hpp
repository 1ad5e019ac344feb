#pragma once

#include <algorithm>
#include <cmath>

#include "solver/amr/block_field.hpp"
#include "solver/operators/grid/coefficients.hpp"

namespace graphsolve {

/// A problem's fields at one time.
struct ProblemData {
  BlockMesh mesh;
  double t = 0;
  std::array<BlockField, 3> diffusion{};
  bool isotropic = true;
  BlockField reaction{}, source{}, where{};
  /// This field is set only before the first time step.
  BlockField start{};
  std::array<Wall, 6> walls{};
  std::array<BlockField, 6> wall_values{};
  /// How far an error in the source makes itself felt.
  double reach = 1;
  /// A time-dependent run sets one over its length, and one over the time between regrids.
  double run_rate = 0, regrid_rate = 0;

  /// The error in u that a unit error in the source causes, along a layer of cells of width h.
  GS_HD double response(double k, double c, double h) const {
    const double decay = std::max(c, 0.0) + run_rate;
    return 1 / (k / (h * reach) + 2 * std::sqrt(k * decay) / h + decay);
  }
};

}  // namespace graphsolve
