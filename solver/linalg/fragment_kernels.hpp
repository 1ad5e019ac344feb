#pragma once

#include "solver/linalg/hash.hpp"
#include "solver/linalg/region_kernels.hpp"

namespace graphsolve {

// The kernels behind RegionFragments.

/// A region as far as one rank can see it.
struct Fragment {
  static constexpr Count ground = -1;
  /// The lowest entry that it is known to be connected to, in the whole system.
  Count name, last_name;
  /// The fragment that stands for all of this rank's with that name; `nowhere` for the ground.
  Index alias;
  Flag is_shared;
  /// The entry that names the region lies in this fragment.
  Flag leads;
};

struct FragmentView {
  Index* labels;
  Region* regions;
  View<Fragment> fragments;
  RegionState* state;

  GS_HD bool is_in_use(Index number) const { return number < state->numbered; }
  GS_HD Fragment* fragment_of(Index entry) const {
    return labels[entry] < 0 ? &fragments[~labels[entry]] : nullptr;
  }
  GS_HD Count name_of(Index entry) const {
    Fragment* fragment = fragment_of(entry);
    return fragment != nullptr ? load_shared(fragment->name) : Fragment::ground;
  }
  GS_HD void connect(Index entry, Count name) const {
    Fragment* fragment = fragment_of(entry);
    if (fragment == nullptr) return;
    lower_shared(fragment->name, name);
    store_shared(fragment->is_shared, 1);
  }
};

/// What an operator's kernel reports its links to ghosts to.
struct Crossings : FragmentView {
  static constexpr Count no_link = std::numeric_limits<Count>::max();
  /// For each slot of the halo: the ghost's name, and the lowest that is linked to it here.
  const Count* arrived;
  Count* offered;

  GS_HD void link(Index own, Index ghost) const {
    const Index slot = labels[ghost] - 1;
    lower_shared(offered[slot], name_of(own));
    connect(own, arrived[slot]);
  }
};

/// A ghost's label says where the halo has it. One that is there twice may take either slot.
struct LabelGhosts {
  static constexpr const char* name = "label the ghosts";
  const Index* ghosts;
  Index* labels;

  GS_HD void operator()(const Cell& slot) const { store_shared(labels[ghosts[slot.index]], slot.index + 1); }
};

struct NameFragments : FragmentView {
  static constexpr const char* name = "name the fragments";
  Numbering numbering;
  /// If it is given and clear, all entries are known to be connected.
  const Flag* may_be_divided;
  Flag* goes_on;

  GS_HD void operator()(const Cell& number) const {
    if (number.index == 0) *goes_on = 1;
    if (!is_in_use(number.index)) return;
    const Count own =
        may_be_divided == nullptr || *may_be_divided != 0 ? numbering(regions[number.index].first_entry) : 0;
    fragments[number.index] = {own, own, number.index, 0, 0};
  }
};

/// It runs over the slots of the halo's outbox or inbox, whichever has more.
struct PostNames : FragmentView {
  static constexpr const char* name = "post the fragments' names";
  const Index* sources;
  View<Count> sent, offered;

  GS_HD void operator()(const Cell& slot) const {
    if (slot.index < sent.size) sent[slot.index] = name_of(sources[slot.index]);
    if (slot.index < offered.size) offered[slot.index] = Crossings::no_link;
  }
};

struct TakeNames : FragmentView {
  static constexpr const char* name = "take the neighbours' names";
  const Index* sources;
  const Count* returned;

  GS_HD void operator()(const Cell& slot) const {
    if (returned[slot.index] != Crossings::no_link) connect(sources[slot.index], returned[slot.index]);
  }
};

struct CompareNames : FragmentView {
  static constexpr const char* name = "has any name changed?";
  using Accumulator = Tally;
  Flag* goes_on;

  GS_HD void operator()(const Cell& number, Tally& changes) const {
    if (!is_in_use(number.index)) return;
    Fragment& fragment = fragments[number.index];
    changes.add(fragment.name != fragment.last_name ? 1 : 0);
    fragment.last_name = fragment.name;
  }
  GS_HD void finish(const Tally& changes) const { *goes_on = changes.value() > 0 ? 1 : 0; }
};

/// A hash table from names to the fragments that stand for them. Its size is a power of two.
struct FragmentTable : FragmentView {
  View<Index> table;

  /// With `nowhere` for a newcomer it only looks. It returns `nowhere` for an absent name, or if it is full.
  GS_HD Index find_or_add(Count name, Index newcomer) const {
    const std::uint32_t start = shuffled(static_cast<Index>(name));
    for (Count probe = 0; probe < table.size; ++probe) {
      Index& place = table[static_cast<Index>((start + probe) & (table.size - 1))];
      const Index found = newcomer != nowhere ? replace_shared(place, nowhere, newcomer) : place;
      if (found == nowhere) return newcomer;
      if (fragments[found].name == name) return found;
    }
    return nowhere;
  }
};

struct ChooseAliases : FragmentTable {
  static constexpr const char* name = "merge fragments of one name";
  using Accumulator = Tally;
  Numbering numbering;
  Index* tabled;
  /// It may be null.
  Verdict* verdict;

  GS_HD void operator()(const Cell& number, Tally& shared) const {
    if (!is_in_use(number.index)) return;
    Fragment& fragment = fragments[number.index];
    Index& first_entry = regions[number.index].first_entry;
    fragment.leads = fragment.name == numbering(first_entry) ? 1 : 0;
    if (fragment.leads == 0) first_entry = nowhere;
    if (fragment.name == Fragment::ground) {
      fragment.alias = nowhere;
    } else if (fragment.is_shared != 0) {
      const Index found = find_or_add(fragment.name, number.index);
      if (found != nowhere) fragment.alias = found;
      shared.add(fragment.alias == number.index ? 1 : 0);
    }
  }
  GS_HD void finish(const Tally& shared) const {
    *tabled = static_cast<Index>(shared.value());
    if (shared.value() <= table.size) return;
    state->overflows = 1;
    if (verdict != nullptr)
      verdict->refuse({Fault::Kind::too_many_regions, 1, {}, {}, static_cast<double>(shared.value())});
  }
};

struct RegionCensus {
  Tally leaders, overflows;

  GS_HD void merge(const RegionCensus& other) {
    leaders.merge(other.leaders);
    overflows.merge(other.overflows);
  }
};

/// It also hands each region's first entry to its alias.
struct CountWholeRegions : FragmentView {
  static constexpr const char* name = "count the regions of all ranks";
  using Accumulator = RegionCensus;

  GS_HD void operator()(const Cell& number, RegionCensus& census) const {
    if (number.index == 0) census.overflows.add(state->overflows);
    if (!is_in_use(number.index) || fragments[number.index].leads == 0) return;
    census.leaders.add(1);
    const Index first_entry = regions[number.index].first_entry;
    regions[number.index].first_entry = nowhere;
    regions[fragments[number.index].alias].first_entry = first_entry;
  }
  GS_HD void finish(const RegionCensus& census) const {
    state->count =
        static_cast<Index>(std::min<Count>(census.leaders.value(), std::numeric_limits<Index>::max()));
    state->overflows = census.overflows.value() > 0 ? 1 : 0;
  }
};

struct FollowAliases : FragmentView {
  static constexpr const char* name = "label entries with their aliases";

  GS_HD void operator()(const Cell& entry) const {
    if (const Fragment* fragment = fragment_of(entry.index)) labels[entry.index] = ~fragment->alias;
  }
};

/// Labels that mean the same on every rank.
struct LabelByName : FragmentView {
  static constexpr const char* name = "label entries by name";
  Index* named;

  GS_HD void operator()(const Cell& entry) const {
    const Index label = labels[entry.index];
    const bool is_kept = label == 0 || label == RegionView::empty_row;
    named[entry.index] =
        is_kept ? label : ~static_cast<Index>(name_of(entry.index) % std::numeric_limits<Index>::max());
  }
};

/// One rank's part of the sum over a region. An unused one is all zero.
struct PostedDigits {
  Count name_plus_one;
  DigitSums sums;
};

struct PostDigits : FragmentTable {
  static constexpr const char* name = "post the sums of shared regions";
  PostedDigits* outbox;

  GS_HD void operator()(const Cell& slot) const {
    const Index number = table[slot.index];
    outbox[slot.index] =
        number != nowhere ? PostedDigits{fragments[number].name + 1, {regions[number].digits}} : PostedDigits{};
  }
};

struct AddPostedDigits : FragmentTable {
  static constexpr const char* name = "add the other ranks' sums";
  const PostedDigits* inbox;
  /// The slots that this rank has posted itself.
  Index own_first;

  GS_HD void operator()(const Cell& slot) const {
    const PostedDigits& posted = inbox[slot.index];
    if (posted.name_plus_one == 0 || (slot.index >= own_first && slot.index < own_first + table.size)) return;
    if (const Index number = find_or_add(posted.name_plus_one - 1, nowhere); number != nowhere)
      posted.sums.add_to(regions[number]);
  }
};

}  // namespace graphsolve
