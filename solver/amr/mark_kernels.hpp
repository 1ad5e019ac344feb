#pragma once

#include "graphs/core/atomics.hpp"
#include "solver/amr/build_kernels.hpp"

// The first half of a regrid: nested kernels that decide each block's action.
namespace graphsolve {

/// A block that will have children needs a block of its own level across every face, edge and corner. So its
/// parent, and the parent's neighbours that touch it, must have children too. Run it from the finest level up.
struct BalanceLevel : Regrid {
  Index level;

  template <class Spawn>
  GS_HD void operator()(Index slot, const Spawn& /*spawn*/) const {
    const Block& block = mesh.blocks[slot];
    if (block.level != level) return;
    if (block.action != (block.is_covered() ? BlockAction::keep : BlockAction::split)) return;
    for (Index axes = 0; axes < mesh.family_size(); ++axes) {
      Index needed = block.parent;
      for (int axis = 0; axis < mesh.dimensions() && needed != no_block; ++axis) {
        if ((axes >> axis & 1) != 0) needed = mesh.blocks[needed].neighbours[2 * axis + (block.at[axis] & 1)];
      }
      if (needed == no_block) continue;
      Block& above = mesh.blocks[needed];
      store_shared(above.action, above.is_covered() ? BlockAction::keep : BlockAction::split);
    }
  }
};

struct ActionOfSlot {
  const Block* blocks;
  Index root_slots, family_size;

  GS_HD Index operator()(Index slot) const {
    const Block& block = blocks[slot];
    if (block.is_free()) return (slot - root_slots) % family_size == 0 ? Index{free_families} : no_class;
    if (block.action == BlockAction::keep) return no_class;
    return block.action == BlockAction::split ? splitting_leaves : merging_parents;
  }
};

/// The parent of a whole regrid. It has an item for each slot.
struct MarkBlocks : Regrid {
  static constexpr const char* name = "regrid";

  template <class Spawn>
  GS_HD void operator()(Index slot, const Spawn& spawn) const {
    mesh.blocks[slot].action = action_for(slot);
    if (slot != 0) return;
    counters->launches = {};
    counters->outcome = RegridOutcome::done;
    for (Index level = levels - 1; level > 0; --level) spawn.tail(slots, BalanceLevel{*this, level});
    sort_slots_in_tails(spawn, {slots, chunk_counts, &counters->by_action, by_action},
                        ActionOfSlot{mesh.blocks, mesh.root_slots(), mesh.family_size()});
    spawn.tail(1, BuildMesh{*this});
  }

  GS_HD BlockAction action_for(Index slot) const {
    const Block& block = mesh.blocks[slot];
    if (block.is_free()) return BlockAction::keep;
    const bool needs_children = estimates[slot].forced != 0 || estimates[slot].error > rule.split_above;
    if (block.is_leaf())
      return needs_children && block.level < rule.max_level ? BlockAction::split : BlockAction::keep;
    if (needs_children) return BlockAction::keep;
    for (Index child = block.first_child; child < block.first_child + mesh.family_size(); ++child) {
      const bool is_spare = mesh.blocks[child].is_leaf() && estimates[child].forced == 0 &&
                            estimates[child].error < rule.merge_below;
      if (!is_spare) return BlockAction::keep;
    }
    return BlockAction::merge;
  }
};

}  // namespace graphsolve
