#pragma once

#include "solver/amr/regrid.hpp"
#include "solver/amr/transfer.hpp"

// The second half of a regrid: nested kernels that carry out the blocks' actions.
namespace graphsolve {

/// The classes of `Regrid::by_action`.
enum ActionClass : Index { splitting_leaves, merging_parents, free_families };

GS_HD Index sorted_slot(const Regrid& regrid, ActionClass of_class, Index n) {
  return regrid.by_action[regrid.counters->by_action.start(of_class) + n];
}

/// Creates and fills the children of some of the splitting leaves. It has an item for each new cell.
struct CreateFamilies : Regrid {
  Index first_split;

  template <class Spawn>
  GS_HD void operator()(Index item, const Spawn& /*spawn*/) const {
    const Index member = mesh.slot_of(item) % mesh.family_size();
    const Index split = first_split + mesh.slot_of(item) / mesh.family_size();
    const Index parent = sorted_slot(*this, splitting_leaves, split);
    const Index reusable = counters->by_action.counts[free_families];
    const Index family = split < reusable ? sorted_slot(*this, free_families, split)
                                          : slots + (split - reusable) * mesh.family_size();
    Block child{mesh.blocks[parent].level + 1, {}, parent, no_block, generation};
    Index in_parent = 0;
    Index corner = 0;
    for (int axis = 0; axis < mesh.dimensions(); ++axis) {
      const Index half = member >> axis & 1;
      const Index fine = half * block_width + BlockMesh::position(item, axis);
      child.at[axis] = 2 * mesh.blocks[parent].at[axis] + half;
      in_parent += fine / 2 * BlockMesh::stride(axis);
      corner |= fine % 2 << axis;
    }
    const Index cell = mesh.cell_in(family + member, mesh.in_block(item));
    for (double* u : carried) {
      if (u != nullptr) u[cell] = interpolate_child(mesh, u, mesh.cell_in(parent, in_parent), corner);
    }
    if (mesh.in_block(item) != 0) return;
    mesh.blocks[family + member] = child;
    if (member == 0) mesh.blocks[parent].first_child = family;
  }
};

/// Each item launches one child for its share of the splitting leaves.
struct SplitLeaves : Regrid {
  /// Well under CUDA's default limit of 2048 pending launches.
  static constexpr Index max_children = 256;
  Index children;

  template <class Spawn>
  GS_HD void operator()(Index item, const Spawn& spawn) const {
    const auto first_of = [&](Index share) {
      return static_cast<Index>(Count{counters->splits} * share / children);
    };
    const Index families = first_of(item + 1) - first_of(item);
    spawn.child(families * mesh.family_size() * mesh.block_cells(), CreateFamilies{*this, first_of(item)});
  }
};

/// It has an item for each cell of a merging parent.
struct AverageFamilies : Regrid {
  template <class Spawn>
  GS_HD void operator()(Index item, const Spawn& /*spawn*/) const {
    const Index cell =
        mesh.cell_in(sorted_slot(*this, merging_parents, mesh.slot_of(item)), mesh.in_block(item));
    for (double* u : carried) {
      if (u != nullptr) u[cell] = mesh.mean_of_children(cell, [&](Index child) { return u[child]; });
    }
  }
};

struct FreeFamilies : Regrid {
  template <class Spawn>
  GS_HD void operator()(Index merge, const Spawn& /*spawn*/) const {
    Block& parent = mesh.blocks[sorted_slot(*this, merging_parents, merge)];
    for (Index member = 0; member < mesh.family_size(); ++member) mesh.blocks[parent.first_child + member] = {};
    parent.first_child = no_block;
  }
};

/// Finds each block's neighbours and weight.
struct LinkBlocks : Regrid {
  template <class Spawn>
  GS_HD void operator()(Index slot, const Spawn& /*spawn*/) const {
    Block& block = mesh.blocks[slot];
    weights[slot] = block.is_leaf() ? std::ldexp(1.0, -mesh.dimensions() * block.level) : 0;
    if (block.is_free()) return;
    for (int number = 0; number < 2 * mesh.dimensions(); ++number) {
      const int axis = number / 2;
      const Index count = mesh.root_blocks(axis) << block.level;
      std::array<Index, 3> at = block.at;
      at[axis] += number % 2 != 0 ? 1 : -1;
      const bool outside = at[axis] < 0 || at[axis] == count;
      at[axis] = (at[axis] + count) % count;
      const Index found = outside && !mesh.periodic[axis] ? no_block : find(block.level, at);
      block.neighbours[number] = found;
      block.across[number] = kind_of(found, block.level);
    }
  }

  /// The block at that place, or else the leaf that holds it.
  GS_HD Index find(Index level, const std::array<Index, 3>& at) const {
    Index slot =
        (at[0] >> level) + mesh.root_blocks(0) * ((at[1] >> level) + mesh.root_blocks(1) * (at[2] >> level));
    for (Index bit = level - 1; bit >= 0 && mesh.blocks[slot].is_covered(); --bit) {
      slot =
          mesh.blocks[slot].first_child + (at[0] >> bit & 1) + 2 * (at[1] >> bit & 1) + 4 * (at[2] >> bit & 1);
    }
    return slot;
  }

  GS_HD Across kind_of(Index neighbour, Index level) const {
    if (neighbour == no_block) return Across::wall;
    if (mesh.blocks[neighbour].level < level) return Across::coarser;
    return mesh.blocks[neighbour].is_covered() ? Across::covered : Across::leaf;
  }
};

struct LevelOfSlot {
  const Block* blocks;

  GS_HD Index operator()(Index slot) const { return blocks[slot].is_free() ? no_class : blocks[slot].level; }
};

template <class Spawn>
GS_HD void finish_mesh_in_tails(const Spawn& spawn, const Regrid& regrid, Index slots) {
  spawn.tail(slots, LinkBlocks{regrid});
  sort_slots_in_tails(spawn, {slots, regrid.chunk_counts, &regrid.counters->by_level, regrid.by_level},
                      LevelOfSlot{regrid.mesh.blocks});
}

/// Builds the new mesh, if it fits. It has one item.
struct BuildMesh : Regrid {
  template <class Spawn>
  GS_HD void operator()(Index /*item*/, const Spawn& spawn) const {
    RegridCounters& result = *counters;
    const Index splits = result.splits = result.by_action.counts[splitting_leaves];
    const Index merges = result.merges = result.by_action.counts[merging_parents];
    result.slots =
        slots + Count{std::max(0, splits - result.by_action.counts[free_families])} * mesh.family_size();
    result.leaves = leaves + Count{splits - merges} * (mesh.family_size() - 1);
    if (splits > merges && result.leaves * mesh.block_cells() > rule.max_cells) {
      result.outcome = RegridOutcome::too_many_cells;
    } else if (result.slots > capacity) {
      result.outcome = RegridOutcome::out_of_room;
    } else if (splits + merges > 0) {
      const Index children = std::min(splits, Index{SplitLeaves::max_children});
      spawn.child(merges * mesh.block_cells(), AverageFamilies{*this});
      spawn.tail(children, SplitLeaves{*this, children});
      spawn.tail(merges, FreeFamilies{*this});
      finish_mesh_in_tails(spawn, *this, static_cast<Index>(result.slots));
    }
  }
};

/// Makes the mesh the root grid. It has an item for each root block.
struct PlantRoots : Regrid {
  static constexpr const char* name = "plant the root blocks";

  template <class Spawn>
  GS_HD void operator()(Index slot, const Spawn& spawn) const {
    mesh.blocks[slot] = {0, cell_from_index(slot, mesh.root_blocks(0), mesh.root_blocks(1)).at, no_block,
                         no_block, generation};
    if (slot != 0) return;
    *counters = {};
    counters->slots = counters->leaves = mesh.root_slots();
    finish_mesh_in_tails(spawn, *this, mesh.root_slots());
  }
};

}  // namespace graphsolve
