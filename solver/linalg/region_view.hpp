#pragma once

#include <array>

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// A connected set of unknowns whose rows sum to zero. It lives in device memory.
struct Region {
  /// A sum in fixed point, the highest digits first. Whole numbers add up alike in any order.
  std::array<Count, 3> digits;
  double volume;
  double rhs_mean;
  /// Of the last other vector.
  double mean;
  Index first_entry;
};

/// It lives in device memory.
struct RegionState {
  Index count;
  /// Of the last b: the first entry of the region that lost the most, and the norm of all that was taken out.
  Index least_balanced;
  double removed_from_rhs;
  /// A power of two above every term of the sums in hand. Zero if a term is not finite.
  double unit;
};

/// What can be summed over each region.
enum class RegionSum { volume, rhs, rest_of_rhs, vector };

/// Sealed regions as kernels see them. With null labels there are none.
struct RegionView {
  /// Zero outside every region, and else the complement of the region's number. The numbers depend on the
  /// order of threads, but no result does.
  const Index* labels = nullptr;
  Region* regions = nullptr;

  GS_HD Region* region_of(Index entry) const {
    const Index label = labels != nullptr ? labels[entry] : 0;
    return label != 0 ? regions + ~label : nullptr;
  }
  /// The entry of b without its region's mean.
  GS_HD double balanced(Index entry, double b) const {
    const Region* region = region_of(entry);
    return region != nullptr ? b - region->rhs_mean : b;
  }
};

}  // namespace graphsolve
