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

  /// Returns false if the two are on one side already.
  bool separate(Index row, Index other) {
    Place small = place_of(row);
    Place large = place_of(other);
    if (small.root == large.root) return small.is_across != large.is_across;
    if (sizes_[small.root] > sizes_[large.root]) std::swap(small, large);
    above_[small.root] = {large.root, small.is_across == large.is_across};
    sizes_[large.root] += sizes_[small.root];
    return true;
  }

 private:
  std::vector<Place> above_;
  std::vector<Index> sizes_;
};

}  // namespace graphsolve
