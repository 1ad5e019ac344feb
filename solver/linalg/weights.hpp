#pragma once

#include <cmath>
#include <cstdint>
#include <variant>

#include "graphs/core/extent.hpp"

// The weight of each unknown in inner products, norms and means: its cell's volume, in any unit.
namespace graphsolve {

struct EqualWeights {
  double total;

  GS_HD static double at(const Cell& /*cell*/) { return 1; }
  GS_HD static double in_product(const Cell& /*cell*/) { return 1; }
};

/// One weight for each run of 2^shift unknowns. Those of weight zero are not part of the system.
struct BlockWeights {
  double total;
  const double* weights;
  int shift;
  /// If it is set, it has a byte for each `busy_run` unknowns, which is zero if all their weights are. CG may
  /// skip those.
  const std::uint8_t* busy = nullptr;
  /// All weights are 1 or 0, and where they are 0 so are the residual and Ax.
  bool are_ones = false;

  GS_HD double at(const Cell& cell) const { return weights[cell.index >> shift]; }
  /// The weight in a product with the residual or Ax. It may save reading the array.
  GS_HD double in_product(const Cell& cell) const { return are_ones ? 1 : at(cell); }
};

using AnyWeights = std::variant<EqualWeights, BlockWeights>;

/// Either kind, for kernels that are not worth compiling twice.
struct RuntimeWeights {
  /// With no array, all weights are 1.
  BlockWeights blocks;

  static RuntimeWeights of(const AnyWeights& any) {
    const auto* given = std::get_if<BlockWeights>(&any);
    return {given != nullptr ? *given : BlockWeights{std::get<EqualWeights>(any).total, nullptr, 0}};
  }

  GS_HD double at(const Cell& cell) const { return blocks.weights != nullptr ? blocks.at(cell) : 1; }
  GS_HD double root_at(const Cell& cell) const { return blocks.weights != nullptr ? std::sqrt(at(cell)) : 1; }
};

}  // namespace graphsolve
