#pragma once

#include "solver/preconditioners/split/graphs.hpp"

// The rules that decide which nodes share a parent, on every level.
namespace graphsolve {

/// A strong link has this share of the largest at both its ends. One between liquid cells beside a gas is half
/// the largest, and must count as strong. A share of 0.4 would split cells that are 1.6 times as long as wide,
/// and triple the work on their coarse levels.
inline constexpr double strong_share_of_cells = 0.35;
/// Splitting costs less on coarse levels, where it saves large layered media and swarms an iteration or more.
inline constexpr double strong_share_of_nodes = 0.42;

/// Returns zero for a node that has no links, or that its sink holds far more firmly. Such a node gets no
/// parent: the smoother solves its equation, and it would only pin its siblings down.
template <class Graph, class Node, class T = typename Graph::T>
GS_HD T largest_link(const Graph& graph, const Node& node) {
  T largest = 0;
  T sum = 0;
  graph.for_each_link(node, {}, [&](Index /*next*/, T value, Seam /*seam*/) {
    largest = std::max(largest, value);
    sum += value;
  });
  return graph.sink(node) > 3 * sum ? 0 : largest;
}

/// Closes a node's strong links that the next halving of their axis reaches. So a block of 2 × 2 × 2 falls into
/// the parts that strong links connect. A node that this leaves alone joins one neighbour.
template <class T, class Sets>
class Joining {
 public:
  /// Where blocks are left whole, `splits` is false and all links are strong.
  GS_HD Joining(Sets& sets, Index node, T largest, double strong_share, bool splits)
      : sets_(sets), node_(node), largest_(largest), share_(splits ? static_cast<T>(strong_share) : 0) {}

  /// `is_due()` says whether the halving reaches the link.
  template <class IsDue>
  GS_HD void consider(Index next, T largest_there, T link, int rank, const IsDue& is_due) {
    if (largest_there == 0) return;
    if (link >= share_ * std::max(largest_, largest_there) && is_due()) {
      is_alone_ = false;
      if (next < node_) sets_.unite(node_, next);
    }
    if (link < largest_ / 2 || rank > partner_rank_ || (rank == partner_rank_ && link <= partner_link_)) return;
    partner_ = next;
    partner_rank_ = rank;
    partner_link_ = link;
  }
  GS_HD void finish() {
    if (is_alone_ && partner_ != nowhere) sets_.unite(node_, partner_);
  }

 private:
  Sets& sets_;
  Index node_;
  T largest_, share_;
  bool is_alone_ = true;
  Index partner_ = nowhere;
  int partner_rank_ = Seam::highest_rank + 1;
  T partner_link_ = 0;
};

template <class Graph, class Node, class IsSibling, class T = typename Graph::T>
GS_HD InnerLink<T> inner_link(const Graph& graph, const Node& node, const IsSibling& is_sibling) {
  std::array<T, 3> inner{};
  std::array<T, 3> outer{};
  graph.for_each_link(node, {}, [&](Index next, T value, Seam seam) {
    const bool is_inner = is_sibling(next, seam);
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis != seam.axis()) continue;
      inner[axis] = std::max(inner[axis], is_inner ? value : 0);
      outer[axis] = std::max(outer[axis], is_inner ? 0 : value);
    }
  });
  const T largest = std::max(std::max(inner[0], inner[1]), inner[2]);
  bool is_thin = false;
  GS_UNROLL
  for (int axis = 0; axis < 3; ++axis)
    is_thin = is_thin || (inner[axis] == 0 && outer[axis] > static_cast<T>(strong_share_of_cells) * largest);
  return {is_thin ? -largest : largest};
}

/// A base for the kernel that counts a coarse level's nodes.
struct CountsParents {
  using Accumulator = Tally;
  NodeCounts* coarse;
  /// The most nodes that fit.
  Index room;
  /// Whether this is the attempt that splits blocks, after which one that does not may follow.
  bool splits;

  GS_HD void finish(const Tally& parents) const {
    coarse->nodes = coarse->numbered = static_cast<Index>(std::min<Count>(parents.value(), room));
    if (splits) coarse->is_crowded = parents.value() > room ? 1 : 0;
  }
};

}  // namespace graphsolve
