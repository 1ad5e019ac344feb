#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/linalg/csr_view.hpp"

namespace graphsolve {

// The kernels behind RaggedTraffic. Each runs over the slots of one side.

/// The slots that go to one rank or come from it, and the places that their items have there.
struct RaggedSegment {
  Index first_slot, end_slot, first_place, end_place;
};

/// The slots of an outbox or an inbox, and then those that stay on the rank.
struct RaggedSide {
  /// The segments are in the order of their slots.
  const RaggedSegment* segments;
  Index segment_count;
  /// The offset of each slot's first item among all. Before they are summed up they are the slots' counts.
  Index* offsets;

  /// Returns null between the segments of a gather.
  GS_HD const RaggedSegment* segment_of(Index slot) const {
    Index low = 0;
    for (Index high = segment_count - 1; low < high;) {
      const Index middle = (low + high) / 2;
      if (segments[middle].end_slot <= slot) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return segments[low].first_slot <= slot && slot < segments[low].end_slot ? segments + low : nullptr;
  }
  GS_HD Index count(Index slot) const { return offsets[slot + 1] - offsets[slot]; }
  /// The place of a slot's first item, or `nowhere` if its items do not all fit.
  GS_HD Index place_of(Index slot) const {
    const RaggedSegment* segment = segment_of(slot);
    if (segment == nullptr) return nowhere;
    const Index place = segment->first_place + offsets[slot] - offsets[segment->first_slot];
    return place + count(slot) <= segment->end_place ? place : nowhere;
  }
  GS_HD Index placed_count(Index slot) const { return place_of(slot) != nowhere ? count(slot) : 0; }
};

/// Counts what `offsets` gives the entry of each slot.
struct CountItems {
  static constexpr const char* name = "count the items to pass";
  const Index* entries;
  const Index* offsets;
  Index* counts;

  GS_HD void operator()(const Cell& slot) const {
    const Index entry = entries[slot.index];
    counts[slot.index] = entry != nowhere ? offsets[entry + 1] - offsets[entry] : 0;
  }
};

struct ClearUnusedSlots : RaggedSide {
  static constexpr const char* name = "clear the unused slots' counts";

  GS_HD void operator()(const Cell& slot) const {
    if (segment_of(slot.index) == nullptr) offsets[slot.index] = 0;
  }
};

/// Gives each entry the count of the items that arrive for it.
struct TakeCounts : RaggedSide {
  static constexpr const char* name = "take the items' counts";
  const Index* entries;
  Index* entry_counts;

  GS_HD void operator()(const Cell& slot) const {
    if (entries[slot.index] != nowhere) entry_counts[entries[slot.index]] = placed_count(slot.index);
  }
};

/// Runs over the offsets instead, and drops the items beyond the room.
struct ClampOffsets {
  static constexpr const char* name = "clamp offsets";
  Index* offsets;
  Index room;

  GS_HD void operator()(const Cell& entry) const {
    offsets[entry.index] = std::min(offsets[entry.index], room);
  }
};

/// Which items each entry has.
struct ItemIndex {
  const Index* offsets;
  /// There is no list if the items are in the order of their entries.
  const Index* members = nullptr;

  /// Returns `nowhere` if the entry has not so many.
  GS_HD Index item(Index entry, Index n) const {
    if (n >= offsets[entry + 1] - offsets[entry]) return nowhere;
    return members != nullptr ? members[offsets[entry] + n] : offsets[entry] + n;
  }
};

struct ListItems : RaggedSide {
  static constexpr const char* name = "list the items to pass";
  const Index* entries;
  ItemIndex index;
  Index* items;

  GS_HD void operator()(const Cell& slot) const {
    const Index place = place_of(slot.index);
    for (Index n = 0; place != nowhere && n < count(slot.index); ++n)
      items[place + n] = index.item(entries[slot.index], n);
  }
};

}  // namespace graphsolve
