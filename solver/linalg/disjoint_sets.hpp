#pragma once

#include "graphs/core/atomics.hpp"

namespace graphsolve {

/// Union-find for many threads at once. Each member points to a lower member of its set, or to itself if it is
/// the lowest. So the roots do not depend on the order of the threads.
struct DisjointSets {
  Index* lower;

  /// No thread may still be uniting sets.
  GS_HD Index root_of(Index member) const {
    for (Index next = load_shared(lower[member]); next != member; next = load_shared(lower[member]))
      member = next;
    return member;
  }

  GS_HD void unite(Index one, Index other) const {
    one = climb(one);
    other = climb(other);
    while (one != other) {
      const Index high = one > other ? one : other;
      const Index low = one > other ? other : one;
      const Index found = replace_shared(lower[high], high, low);
      if (found == high) return;
      one = climb(found);
      other = low;
    }
  }

 private:
  /// Goes to the root, and halves the path on the way.
  GS_HD Index climb(Index member) const {
    Index next = load_shared(lower[member]);
    while (next != member) {
      const Index beyond = load_shared(lower[next]);
      if (beyond != next) store_shared(lower[member], beyond);
      member = next;
      next = beyond;
    }
    return member;
  }
};

}  // namespace graphsolve
