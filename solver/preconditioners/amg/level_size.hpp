#pragma once

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// A level of up to so many rows is inverted.
inline constexpr Index most_coarsest_rows = 128;
/// This limit holds on each side of a level's coarse correction.
inline constexpr int most_sweeps = 8;

struct LevelSize {
  Count rows = 0;
  Count nonzeros = 0;
  Count prolongator_nonzeros = 0;
};

}  // namespace graphsolve
