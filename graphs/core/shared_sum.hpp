#pragma once

#include <cstddef>

#include "graphs/core/portable.hpp"

namespace graphsolve {

/// One launch's part of a sum over ranks. The stop request travels with it.
template <class A>
struct SumPart {
  Count stop;
  A total;
};

/// A reduction's role in a sum over ranks. Its launches only store their totals. Once those are gathered, one
/// more step merges them and calls `finish`, so every rank gets the same bits.
struct SharedSum {
  /// Where a launch stores its part, or where rank 0's first part is. It is null for a sum that is not shared.
  std::byte* place = nullptr;
  /// A launch reads this rank's request from it, and the last step writes what all have agreed on.
  Flag* stop = nullptr;
  /// The rest is set only in that last step.
  Index ranks = 0;
  Index parts_a_rank = 0;
  Index bytes_a_rank = 0;

  GS_HD bool is_last_step() const { return ranks != 0; }
  GS_HD Index parts() const { return ranks * parts_a_rank; }

  template <class A>
  GS_HD const SumPart<A>& part(Index n) const {
    return reinterpret_cast<const SumPart<A>*>(place +
                                               Count{n / parts_a_rank} * bytes_a_rank)[n % parts_a_rank];
  }

  /// Ends a launch: it finishes the sum, or stores its part if the sum is shared.
  template <class K, class A>
  GS_HD void conclude(const K& kernel, const A& total) const {
    if (place == nullptr) {
      kernel.finish(total);
    } else {
      *reinterpret_cast<SumPart<A>*>(place) = {*stop, total};
    }
  }

  /// Merges every `step`th part, from the `first`.
  template <class A>
  GS_HD SumPart<A> merged(Index first, Index step) const {
    SumPart<A> all{};
    GS_ROLLED
    for (Index n = first; n < parts(); n += step) {
      all.stop |= part<A>(n).stop;
      all.total.merge(part<A>(n).total);
    }
    return all;
  }
};

}  // namespace graphsolve
