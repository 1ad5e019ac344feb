#pragma once

#include <variant>

#include "graphs/core/extent.hpp"

// The weight of each unknown in inner products, norms and means: its cell's volume, in any unit.
namespace graphsolve {

struct EqualWeights {
  double total;

  GS_HD static double at(const Cell& /*cell*/) { return 1; }
};

/// One weight for each run of 2^shift unknowns. Those of weight zero are not part of the system.
struct BlockWeights {
  double total;
  const double* weights;
  int shift;

  GS_HD double at(const Cell& cell) const { return weights[cell.index >> shift]; }
};

using AnyWeights = std::variant<EqualWeights, BlockWeights>;

}  // namespace graphsolve
