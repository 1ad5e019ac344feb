#pragma once

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// One V-cycle from a zero guess, for any hierarchy; level 0 is the finest. On the host `levels` records
/// kernels, and inside a team kernel it runs them. The cycle is symmetric if `smooth_up` mirrors `smooth_down`.
template <class Levels>
GS_HD void v_cycle(const Levels& levels) {
  const int coarsest = levels.count() - 1;
  for (int level = 0; level < coarsest; ++level) {
    levels.smooth_down(level);        // x = S·b
    levels.restrict_residual(level);  // coarse b = R·(b − Ax)
  }
  levels.solve_coarsest();
  for (int level = coarsest - 1; level >= 0; --level) {
    levels.smooth_up(level);  // x += P·(coarse x), then x += S·(b − Ax)
  }
}

}  // namespace graphsolve
