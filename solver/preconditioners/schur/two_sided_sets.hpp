#pragma once

#include <utility>
#include <vector>

#include "graphs/core/view.hpp"

namespace graphsolve {

/// Connected sets of rows, each with two sides.
class TwoSidedSets {
 public:
  struct Place {
    Index root;
    bool is_across;
  };

  explicit TwoSidedSets(Index rows) : above_(rows), sizes_(rows, 1) {
    for (Index row = 0; row < rows; ++row) above_[row] = {row, false};
  }

  Place place_of(Index row) const {
    Place place{row, false};
    while (above_[place.root].root != place.root)
      place = {above_[place.root].root, place.is_across != above_[place.root].is_across};
    return place;
  }
  bool is_alone(Index row) const { return sizes_[place_of(row).root] == 1; }

  /// Puts the two on different sides, or on the same. Returns false if they already lie the other way.
  bool join(Index row, Index other, bool across) {
    Place small = place_of(row);
    Place large = place_of(other);
    const bool is_as_wanted = (small.is_across != large.is_across) == across;
    if (small.root == large.root) return is_as_wanted;
    if (sizes_[small.root] > sizes_[large.root]) std::swap(small, large);
    above_[small.root] = {large.root, !is_as_wanted};
    sizes_[large.root] += sizes_[small.root];
    return true;
  }

 private:
  std::vector<Place> above_;
  std::vector<Index> sizes_;
};

}  // namespace graphsolve
