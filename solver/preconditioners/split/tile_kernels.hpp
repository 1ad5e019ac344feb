#pragma once

#include "solver/preconditioners/split/graphs.hpp"
#include "solver/preconditioners/split/ragged_kernels.hpp"

namespace graphsolve {

// The kernels behind TiledLevel.

/// How a level's nodes were made: from the blocks of the finest level, or from the tiles of a coarse one.
struct TileSource {
  /// This is null if the nodes were made from tiles.
  const Index* block_firsts = nullptr;
  Lattice fine_tiles{};
  const Index* fine_offsets = nullptr;
  NodeFamilies families{};

  /// The order of the visits depends only on the tile.
  template <class Visit>
  GS_HD void for_each_node(const Cell& tile, Index nodes, const Visit& visit) const {
    if (block_firsts != nullptr) {
      for (Index node = block_firsts[tile.index]; node < std::min(block_firsts[tile.index + 1], nodes); ++node)
        visit(node);
      return;
    }
    const Blocks children{fine_tiles, {}, nullptr, nullptr};
    GS_ROLLED
    for (int n = 0; n < block_cells; ++n) {
      const Cell child = children.cell_of(tile, n);
      if (!children.is_inside(child)) continue;
      for (Index fine = fine_offsets[child.index]; fine < fine_offsets[child.index + 1]; ++fine) {
        const Index parent = families.parents[fine];
        if (NodeFamilies::is_among(parent, nodes) && families.any_child(parent) == fine) visit(parent);
      }
    }
  }
};

/// A node's tile, and its number within it.
struct TilePlace {
  Index tile, number;
};

/// Runs over the tiles that a rank has built. Without `members` it only counts.
struct IndexBuiltNodes {
  static constexpr const char* name = "list each tile's nodes";
  static constexpr int dimensions = 3;
  TileSource source;
  const NodeCounts* counts;
  Index* offsets;
  Index* members;
  TilePlace* places;

  GS_HD void operator()(const Cell& tile) const {
    Index count = 0;
    source.for_each_node(tile, counts->nodes, [&](Index node) {
      if (members != nullptr) {
        members[offsets[tile.index] + count] = node;
        places[node] = {tile.index, count};
      }
      ++count;
    });
    if (members == nullptr) offsets[tile.index] = count;
  }
};

/// Runs over the tiles that a rank stores.
struct IndexStoredNodes {
  static constexpr const char* name = "find each node's tile";
  static constexpr int dimensions = 3;
  View<const Index> offsets;
  Selection own;
  NodeCounts* counts;
  Index* tiles;
  std::uint8_t* is_owned;

  GS_HD void operator()(const Cell& tile) const {
    if (tile.index == 0) *counts = {offsets.data[offsets.size - 1], offsets.data[offsets.size - 1], 0};
    const bool is_own = own.holds(tile.at[0], 0) && own.holds(tile.at[1], 1) && own.holds(tile.at[2], 2);
    for (Index node = offsets[tile.index]; node < offsets[tile.index + 1]; ++node) {
      tiles[node] = tile.index;
      is_owned[node] = is_own ? 1 : 0;
    }
  }
};

/// A link on its way to another rank.
template <class T>
struct PostedLink {
  static constexpr Index same_tile = 6;
  Stored<T> value;
  Seam seam;
  /// Eight times the neighbour's number within its tile, plus the side on which that tile lies.
  Index neighbour;
};

template <class T>
struct BuiltRows {
  CoarseGraph<T> graph;
  Lattice tiles;
  const TilePlace* places;

  GS_HD PostedLink<T> link(Index node, Index n) const {
    const Index position = graph.offsets[node] + n;
    const TilePlace there = places[graph.neighbours[position]];
    const Cell tile = cell_from_index(places[node].tile, tiles.cells[0], tiles.cells[1]);
    Index side = PostedLink<T>::same_tile;
    GS_UNROLL
    for (int other = 0; other < 6; ++other) {
      const Cell next = other % 2 != 0 ? tiles.above(tile, other / 2) : tiles.below(tile, other / 2);
      if (next.index == there.tile && there.tile != tile.index) side = other;
    }
    return {graph.values[position], graph.seams[position], 8 * there.number + side};
  }
};

/// Runs over the slots of the nodes' outbox.
template <class T>
struct PostRows {
  static constexpr const char* name = "post the nodes' links";
  BuiltRows<T> built;
  RaggedSide side;
  const Index* nodes;
  PostedLink<T>* outbox;

  GS_HD void operator()(const Cell& slot) const {
    const Index place = side.place_of(slot.index);
    for (Index n = 0; place != nowhere && n < side.count(slot.index); ++n)
      outbox[place + n] = built.link(nodes[slot.index], n);
  }
};

/// Runs over the slots of the nodes' inbox, and those that stay. A link to a node that is not stored leads back
/// to its own, and keeps its value, which decides how that node is grouped.
template <class T>
struct TakeRows {
  static constexpr const char* name = "take the nodes' links";
  BuiltRows<T> built;
  RaggedSide side;
  const Index* nodes;
  const PostedLink<T>* inbox;
  /// The first slot that stays, and the built node of each such.
  Index first_staying;
  const Index* staying_nodes;
  CoarseGraph<T> stored;
  Lattice tiles;
  Spans spans;
  ItemIndex index;
  const Index* node_tiles;

  GS_HD void operator()(const Cell& slot) const {
    const Index node = nodes[slot.index];
    if (node == nowhere) return;
    const Cell tile = cell_from_index(node_tiles[node], tiles.cells[0], tiles.cells[1]);
    const Index place = side.place_of(slot.index);
    for (Index n = 0, position = stored.offsets[node]; position < stored.offsets[node + 1]; ++n, ++position) {
      const PostedLink<T> link = slot.index < first_staying
                                     ? inbox[place + n]
                                     : built.link(staying_nodes[slot.index - first_staying], n);
      const Index there = tile_beside(tile, link.neighbour % 8);
      const Index neighbour = there != nowhere ? index.item(there, link.neighbour / 8) : nowhere;
      stored.neighbours[position] = neighbour != nowhere ? neighbour : node;
      stored.values[position] = link.value;
      stored.seams[position] = link.seam;
    }
  }

  GS_HD Index tile_beside(const Cell& tile, Index side_number) const {
    Index found = tile.index;
    GS_UNROLL
    for (int other = 0; other < 6; ++other) {
      if (other != side_number) continue;
      const int axis = other / 2;
      const Cell next = other % 2 != 0 ? tiles.above(tile, axis) : tiles.below(tile, axis);
      const Span& span = spans.along[axis];
      const bool crosses_cut = span.cut != 0 && tile.at[axis] + other % 2 == span.cut_at;
      found = next.index != tile.index && !crosses_cut ? next.index : nowhere;
    }
    return found;
  }
};

}  // namespace graphsolve
