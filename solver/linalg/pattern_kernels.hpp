#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/atomics.hpp"
#include "solver/linalg/csr_view.hpp"

// The kernels behind sparse_algebra.hpp that deal in indices: transposes and products' patterns.
namespace graphsolve {

/// A bitonic network in which every comparison points upward, so that missing keys act as infinity.
template <class Group>
GS_HD void sort_keys(Index* keys, Index count, const Group& group) {
  if constexpr (SerialGroup<Group>) {
    if (group.may_ignore_lanes()) {
      std::sort(keys, keys + count);
      return;
    }
  }
  for (Index half = 1; half < count; half *= 2) {
    for (Index distance = half; distance > 0; distance /= 2) {
      group.run([&](int lane) {
        for (Index pair = lane;; pair += group.lanes) {
          const Index low = 2 * pair - (pair & (distance - 1));
          if (low >= count) return;
          const Index high = low ^ (distance == half ? 2 * half - 1 : distance);
          if (high >= count) continue;
          const Index first = keys[low];
          const Index second = keys[high];
          keys[low] = std::min(first, second);
          keys[high] = std::max(first, second);
        }
      });
    }
  }
}

struct FillIndices {
  static constexpr const char* name = "fill indices";
  Index* indices;
  Index value;

  GS_HD void operator()(const Cell& cell) const { indices[cell.index] = value; }
};

/// A row for each label, with one entry unless that is `nowhere`. Without `columns`, it only counts.
struct ListLabels {
  static constexpr const char* name = "list labels";
  const Index* labels;
  Index* offsets;
  Index* columns;

  GS_HD void operator()(const Cell& row) const {
    const Index label = labels[row.index];
    if (columns == nullptr) {
      offsets[row.index] = label != nowhere ? 1 : 0;
    } else if (label != nowhere) {
      columns[offsets[row.index]] = label;
    }
  }
};

/// Counts each column's entries. With `rows`, it lists them too, in no fixed order.
struct SpreadToColumns {
  static constexpr const char* name = "spread to columns";
  int lanes;
  PatternView a;
  Index* counts;
  const Index* offsets;
  Index* rows;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    for_each_entry(a, row, group, [&](Index n) {
      const Index place = increment_shared(counts[a.columns[n]]);
      if (rows != nullptr) rows[offsets[a.columns[n]] + place] = row;
    });
  }
};

/// It measures dense rows too.
struct MeasureRows : StoresTotal<Maximum> {
  static constexpr const char* name = "longest row";
  PatternView a;

  GS_HD void operator()(const Cell& row, Maximum& longest) const {
    longest.add(a.offsets[row.index + 1] - a.offsets[row.index]);
  }
};

/// Lists each row's pieces, of which even an empty row has one, and where they end. Without `columns`, it only
/// counts.
struct CutRows {
  static constexpr const char* name = "cut rows into pieces";
  PatternView a;
  Index piece;
  Index* offsets;
  Index* columns;
  Index* cuts;

  GS_HD void operator()(const Cell& cell) const {
    const Index row = cell.index;
    const Index count = std::max((a.end(row) - a.begin(row) + piece - 1) / piece, 1);
    if (columns == nullptr) {
      offsets[row] = count;
      return;
    }
    if (row == 0) cuts[0] = a.begin(0);
    for (Index n = 0; n < count; ++n) {
      columns[offsets[row] + n] = offsets[row] + n;
      cuts[offsets[row] + n + 1] = std::min(a.begin(row) + (n + 1) * piece, a.end(row));
    }
  }
};

struct SortRows {
  static constexpr const char* name = "sort rows";
  static constexpr std::size_t scratch_per_lane = 16 * sizeof(Index);
  int lanes;
  PatternView a;
  Index* columns;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    const Index begin = a.begin(row);
    const Index count = a.end(row) - begin;
    if (count * sizeof(Index) > lanes * scratch_per_lane) {
      sort_keys(columns + begin, count, group);
      return;
    }
    auto* keys = static_cast<Index*>(group.scratch);
    for_each_entry(a, row, group, [&](Index n) { keys[n - begin] = columns[n]; });
    sort_keys(keys, count, group);
    for_each_entry(a, row, group, [&](Index n) { columns[n] = keys[n - begin]; });
  }
};

/// The sorted columns of a row of A·B, through a hash set. A row that overflows the set is done in several
/// ranges of columns. Without `columns`, it only counts.
struct FindProductColumns {
  static constexpr const char* name = "product's pattern";
  static constexpr Index slots_per_lane = 16;
  static constexpr Index keys_per_lane = 12;
  static constexpr std::size_t scratch_per_lane = (slots_per_lane + keys_per_lane + 2) * sizeof(Index);
  int lanes;
  PatternView a, b;
  Index* offsets;
  Index* columns;

  struct Set {
    Index* slots;
    Index* keys;
    Index* size;
  };

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    auto* words = static_cast<Index*>(group.scratch);
    const Index slot_count = slots_per_lane * lanes;
    const Index capacity = keys_per_lane * lanes;
    const Set set{words, words + slot_count, words + slot_count + capacity};
    Index found = 0;
    for (Index low = 0, high = b.width; low < high;) {
      collect(row, low, high, set, group);
      const Index count = *set.size;
      if (count > capacity || columns != nullptr) sort_keys(set.keys, std::min(count, capacity), group);
      if (count > capacity) {
        high = set.keys[capacity / 2];
        continue;
      }
      if (columns != nullptr) {
        group.run([&](int lane) {
          for (Index n = lane; n < count; n += lanes) columns[offsets[row] + found + n] = set.keys[n];
        });
      }
      found += count;
      low = high;
      high = b.width;
    }
    if (columns == nullptr && group.leads()) offsets[row] = found;
  }

  template <class Group>
  GS_HD void collect(Index row, Index low, Index high, const Set& set, const Group& group) const {
    group.run([&](int lane) {
      for (Index n = 0; n < slots_per_lane; ++n) set.slots[n * lanes + lane] = nowhere;
      if (lane == 0) *set.size = 0;
    });
    for_each_entry(a, row, group, [&](Index n) {
      const Index end = b.end(a.columns[n]);
      for (Index m = b.begin(a.columns[n]); m < end; ++m) {
        if (const Index key = b.columns[m]; key >= low && key < high) insert(key, set, group);
      }
    });
  }

  template <class Group>
  GS_HD void insert(Index key, const Set& set, const Group& group) const {
    const Index capacity = keys_per_lane * lanes;
    if (load_shared(*set.size) > capacity) return;
    const auto mask = static_cast<unsigned>(slots_per_lane * lanes - 1);
    for (unsigned slot = (static_cast<unsigned>(key) * 0x9e3779b9U) >> 20U;; ++slot) {
      Index held = load_shared(set.slots[slot & mask]);
      if (held == nowhere) held = group.replace(set.slots[slot & mask], nowhere, key);
      if (held == key) return;
      if (held != nowhere) continue;
      if (const Index place = group.increment(*set.size); place < capacity) set.keys[place] = key;
      return;
    }
  }
};

/// This finds the same columns with a bit for each, which suits long rows in a narrow matrix.
struct MarkProductColumns {
  static constexpr const char* name = "product's pattern, by bits";
  static constexpr int lanes = max_group_lanes;
  /// An odd count keeps the lanes in different banks of a GPU's fast memory.
  static constexpr Index most_words_per_lane = 33;
  static constexpr Index window = 32 * most_words_per_lane * lanes;
  static constexpr std::size_t scratch_per_lane = (most_words_per_lane + 1) * sizeof(unsigned);
  PatternView a, b;
  /// It must be a power of two.
  int lanes_along_b;
  Index* offsets;
  Index* columns;

  template <class Group>
  GS_HD void operator()(Index row, const Group& group) const {
    auto* counts = static_cast<unsigned*>(group.scratch);
    unsigned* words = counts + lanes;
    Index found = 0;
    for (Index low = 0; low < b.width; low += window) {
      const Index size = std::min(b.width - low, Index{window});
      const Index per_lane = ((size - 1) / (32 * lanes) + 1) | 1;
      group.run([&](int lane) {
        for (Index n = 0; n < per_lane; ++n) words[lane * per_lane + n] = 0;
      });
      group.run([&](int lane) { mark(row, lane, low, size, words, group); });
      group.run([&](int lane) {
        counts[lane] = 0;
        for (Index n = 0; n < per_lane; ++n) counts[lane] += bits_in(words[lane * per_lane + n]);
      });
      if (columns != nullptr) {
        group.run([&](int lane) {
          Index* next = columns + offsets[row] + found;
          for (int before = 0; before < lane; ++before) next += counts[before];
          for (Index n = lane * per_lane; n < (lane + 1) * per_lane; ++n) {
            for (unsigned rest = words[n]; rest != 0; rest &= rest - 1)
              *next++ = low + 32 * n + bits_in(~rest & (rest - 1));
          }
        });
      }
      found += group.sum([&](int lane) { return static_cast<Index>(counts[lane]); });
    }
    if (columns == nullptr && group.leads()) offsets[row] = found;
  }

  template <class Group>
  GS_HD void mark(Index row, int lane, Index low, Index size, unsigned* words, const Group& group) const {
    const Index end = a.end(row);
    for (Index n = a.begin(row) + lane / lanes_along_b; n < end; n += lanes / lanes_along_b) {
      const Index last = b.end(a.columns[n]);
      for (Index m = b.begin(a.columns[n]) + lane % lanes_along_b; m < last; m += lanes_along_b) {
        const Index place = b.columns[m] - low;
        if (place >= 0 && place < size) group.set_bits(words[place / 32], 1U << place % 32);
      }
    }
  }

  GS_HD static Index bits_in(unsigned word) {
#ifdef __CUDA_ARCH__
    return __popc(word);
#else
    return std::popcount(word);
#endif
  }
};

}  // namespace graphsolve
