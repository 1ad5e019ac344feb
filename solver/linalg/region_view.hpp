#pragma once

#include <array>
#include <limits>

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// A connected set of unknowns whose rows sum to zero. It lives in device memory.
struct Region {
  /// A sum in fixed point, the highest digits first. Whole numbers add up alike in any order.
  std::array<Count, 3> digits;
  /// The sums of the weights of x, and of those of b.
  double volume, rhs_volume;
  double rhs_mean;
  /// The mean of the last x or residual.
  double mean;
  /// On several ranks it is `nowhere` on all but the rank that holds the entry.
  Index first_entry;
};

/// What is known of all the regions together. It lives in device memory.
struct RegionState {
  /// It counts the regions of all ranks.
  Index count;
  /// The Regions that this rank has numbered, and whether any rank lacks the room for its own.
  Index numbered;
  Flag overflows;
  /// Each empty row is a region too, but needs no room.
  Index empty_rows;
  /// b is balanced with weights that are no left null vector, so it is left as it is, but for empty rows.
  Flag lacks_weights;
  /// These describe the last b: the first entry of the region that lost the most, and the norm of all that was
  /// taken out.
  Count least_balanced;
  double removed_from_rhs;
  /// A power of two above every term of the sums in hand. It is zero if a term is not finite.
  double unit;
  /// These describe the last b in empty rows alone: the row that lost the most, that loss, and the norm of all.
  Count worst_empty_row;
  double largest_in_empty_rows, removed_from_empty_rows;

  GS_HD Count all() const { return Count{count} + empty_rows; }
};

/// What can be summed over each region.
enum class RegionSum { volume, rhs_volume, rhs, rest_of_rhs, residual, solution };

/// Sealed regions as kernels see them. With null labels there are none.
struct RegionView {
  static constexpr Index empty_row = std::numeric_limits<Index>::min();

  /// A label is zero outside every region, and else the complement of the region's number. The numbers depend
  /// on the order of threads, but no result does. A ghost's label is not negative.
  const Index* labels = nullptr;
  Region* regions = nullptr;
  /// If it is given and clear, there are no regions either.
  const Flag* applies = nullptr;

  GS_HD bool has_any() const { return labels != nullptr && (applies == nullptr || *applies != 0); }
  GS_HD Index label_of(Index entry) const { return has_any() ? labels[entry] : 0; }
  GS_HD bool is_empty_row(Index entry) const { return label_of(entry) == empty_row; }
  /// It returns null outside every region, and for an empty row.
  GS_HD Region* region_of(Index entry) const {
    const Index label = label_of(entry);
    return label < 0 && label != empty_row ? regions + ~label : nullptr;
  }
  /// The entry of b without its region's mean.
  GS_HD double balanced(Index entry, double b) const {
    const Index label = label_of(entry);
    if (label == empty_row) return 0;
    return label != 0 ? b - regions[~label].rhs_mean : b;
  }
};

}  // namespace graphsolve
