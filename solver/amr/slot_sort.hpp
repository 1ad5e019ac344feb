#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "graphs/core/portable.hpp"

// A counting sort of slots by class, as three nested kernels. Slots of one class stay in order, which is what
// makes block numbers the same on every run and executor.
namespace graphsolve {

inline constexpr Index max_slot_classes = 24;
inline constexpr Index no_class = -1;

/// Where each class ends up in the sorted list.
struct ClassCounts {
  std::array<Index, max_slot_classes> counts{};

  GS_HD Index start(Index of_class) const {
    Index sum = 0;
    for (Index n = 0; n < of_class; ++n) sum += counts[n];
    return sum;
  }
};

struct SlotSort {
  static constexpr Index max_chunks = 1024;

  Index slots;
  /// The array has room for `max_chunks`.
  ClassCounts* chunk_counts;
  ClassCounts* totals;
  Index* sorted;

  /// A thread walks along a chunk, and then along all chunks, so both should be equally long.
  GS_HD Index chunks() const {
    return std::min(Index{max_chunks}, static_cast<Index>(std::sqrt(static_cast<double>(slots))));
  }

  template <class Classify, class Visit>
  GS_HD void for_each_in(Index chunk, const Classify& classify, const Visit& visit) const {
    const auto begin_of = [&](Index n) { return static_cast<Index>(Count{slots} * n / chunks()); };
    const Index end = begin_of(chunk + 1);
    for (Index slot = begin_of(chunk); slot < end; ++slot) {
      if (const Index found = classify(slot); found != no_class) visit(slot, found);
    }
  }
};

template <class Classify>
struct CountClasses {
  SlotSort sort;
  Classify classify;

  template <class Spawn>
  GS_HD void operator()(Index chunk, const Spawn& /*spawn*/) const {
    ClassCounts found;
    sort.for_each_in(chunk, classify, [&](Index /*slot*/, Index of_class) { ++found.counts[of_class]; });
    sort.chunk_counts[chunk] = found;
  }
};

/// Turns each chunk's count into the count of the chunks before it.
struct OffsetChunks {
  SlotSort sort;

  template <class Spawn>
  GS_HD void operator()(Index of_class, const Spawn& /*spawn*/) const {
    const Index chunks = sort.chunks();
    Index sum = 0;
    for (Index chunk = 0; chunk < chunks; ++chunk) {
      Index& count = sort.chunk_counts[chunk].counts[of_class];
      const Index before = sum;
      sum += count;
      count = before;
    }
    sort.totals->counts[of_class] = sum;
  }
};

template <class Classify>
struct PlaceSlots {
  SlotSort sort;
  Classify classify;

  template <class Spawn>
  GS_HD void operator()(Index chunk, const Spawn& /*spawn*/) const {
    ClassCounts next = sort.chunk_counts[chunk];
    for (Index of_class = 0, start = 0; of_class < max_slot_classes; ++of_class) {
      next.counts[of_class] += start;
      start += sort.totals->counts[of_class];
    }
    sort.for_each_in(chunk, classify,
                     [&](Index slot, Index of_class) { sort.sorted[next.counts[of_class]++] = slot; });
  }
};

/// `classify(slot)` gives a class, or `no_class` to leave the slot out.
template <class Spawn, class Classify>
GS_HD void sort_slots_in_tails(const Spawn& spawn, const SlotSort& sort, const Classify& classify) {
  spawn.tail(sort.chunks(), CountClasses<Classify>{sort, classify});
  spawn.tail(max_slot_classes, OffsetChunks{sort});
  spawn.tail(sort.chunks(), PlaceSlots<Classify>{sort, classify});
}

}  // namespace graphsolve
