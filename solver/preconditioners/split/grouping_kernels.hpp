#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/linalg/disjoint_sets.hpp"
#include "solver/preconditioners/split/graphs.hpp"

// The kernels that decide which nodes share a parent. Each runs over all the places that the fine level has
// room for.
namespace graphsolve {

template <class Graph>
struct GroupingKernel {
  using T = typename Graph::T;
  Graph fine;
  /// `parents` first holds the disjoint sets.
  Families families;
  NodeCounts* coarse;
  /// The most coarse nodes that fit.
  Index room;
  /// Scratch, for each fine node. `numbers` has one place more.
  T* largest_links;
  Index* numbers;
  Index* birth_order;
};

/// A node that has no links, or that its sink holds far more firmly, gets the value zero. It then gets no
/// parent: the smoother solves its equation, and it would only pin its siblings down.
template <class Graph>
struct FindLargestLinks : GroupingKernel<Graph> {
  using T = typename Graph::T;
  static constexpr const char* name = "largest links";

  GS_HD void operator()(const Cell& node) const {
    if (node.index >= this->fine.nodes()) return;
    T largest = 0;
    T sum = 0;
    this->fine.for_each_link(node.index, [&](Index /*next*/, T value, Seam /*seam*/) {
      largest = std::max(largest, value);
      sum += value;
    });
    this->largest_links[node.index] = this->fine.sink(node.index) > 3 * sum ? 0 : largest;
    this->families.parents[node.index] = node.index;
  }
};

/// Closes the strong links that the next halving of their axis reaches. So a block of 2 × 2 × 2 falls into the
/// parts that strong links connect. A node that this leaves alone joins one neighbour.
template <class Graph>
struct JoinNodes : GroupingKernel<Graph> {
  using T = typename Graph::T;
  static constexpr const char* name = "join along strong links";
  /// A strong link has this share of the largest at both its ends.
  T strong_share;
  /// Of the finest level.
  std::array<Index, 3> cells;

  GS_HD void operator()(const Cell& cell) const {
    const Index node = cell.index;
    if (node >= this->fine.nodes()) return;
    const DisjointSets sets{this->families.parents};
    const T largest = this->largest_links[node];
    if (largest == 0) return;
    const NodeBox box = this->fine.box(node);
    bool is_alone = true;
    Index partner = nowhere;
    int partner_rank = Seam::highest_rank + 1;
    T partner_link = 0;
    this->fine.for_each_link(node, [&](Index next, T value, Seam seam) {
      const T largest_there = this->largest_links[next];
      if (largest_there == 0) return;
      const NodeBox other = this->fine.box(next);
      const bool is_due = box.reaches(other, seam) && (Graph::is_finest || box.merges_with(other, cells));
      if (is_due && value >= strong_share * std::max(largest, largest_there)) {
        is_alone = false;
        if (next < node) sets.unite(node, next);
      }
      // On the finest level a cell that hangs on to another block costs iterations, and saves little.
      if (value < largest / 2 || (Graph::is_finest && !is_due)) return;
      if (seam.rank() > partner_rank || (seam.rank() == partner_rank && value <= partner_link)) return;
      partner = next;
      partner_rank = seam.rank();
      partner_link = value;
    });
    if (is_alone && partner != nowhere) sets.unite(node, partner);
  }
};

template <class Graph>
struct CountParents : GroupingKernel<Graph> {
  static constexpr const char* name = "count the parents";
  using Accumulator = Tally;
  /// Whether this is the attempt that splits blocks, after which one that does not may follow.
  bool splits;

  GS_HD void operator()(const Cell& cell, Tally& roots) const {
    const Index node = cell.index;
    Index is_counted = 0;
    if (node < this->fine.nodes()) {
      const Index root = DisjointSets{this->families.parents}.root_of(node);
      store_shared(this->families.parents[node], root);
      is_counted = root == node && this->largest_links[node] > 0 ? 1 : 0;
    }
    this->numbers[node] = is_counted;
    roots.add(is_counted);
  }
  GS_HD void finish(const Tally& roots) const {
    const auto numbered = static_cast<Index>(std::min<Count>(roots.value(), this->room));
    this->coarse->nodes = this->coarse->numbered = numbered;
    if (splits) this->coarse->is_crowded = roots.value() > this->room ? 1 : 0;
  }
};

/// Turns roots into the parents' numbers, and counts each parent's children.
template <class Graph>
struct NumberParents : GroupingKernel<Graph> {
  static constexpr const char* name = "number the parents";

  GS_HD void operator()(const Cell& node) const {
    if (node.index >= this->fine.nodes()) return;
    Index& parent = this->families.parents[node.index];
    const Index number = this->numbers[parent];
    parent = this->numbers[parent + 1] > number && number < this->room ? number : nowhere;
    if (parent != nowhere) this->birth_order[node.index] = increment_shared(this->families.offsets[parent]);
  }
};

/// Lists the children, in no fixed order. From here on, a node's largest link is that to a sibling.
template <class Graph>
struct ListChildren : GroupingKernel<Graph> {
  using GroupingKernel<Graph>::families;
  static constexpr const char* name = "list the children";

  GS_HD void operator()(const Cell& node) const {
    if (node.index >= this->fine.nodes()) return;
    const Index parent = families.parents[node.index];
    typename Graph::T largest = 0;
    if (parent != nowhere) {
      families.children[families.offsets[parent] + this->birth_order[node.index]] = node.index;
      this->fine.for_each_link(node.index, [&](Index next, typename Graph::T value, Seam /*seam*/) {
        if (families.parents[next] == parent) largest = std::max(largest, value);
      });
    }
    this->largest_links[node.index] = largest;
  }
};

}  // namespace graphsolve
