#pragma once

#include <cstdint>

#include "graphs/core/accumulators.hpp"
#include "solver/linalg/csr_view.hpp"

// Which entries of a matrix are strong. A node is `block` neighbouring rows, and its entries are all of theirs.
namespace graphsolve {

/// Each entry of the matrix has one, in a single byte.
struct Coupling {
  /// The strength is a share of the strongest in its node, in steps of 1/127. Zero is weak.
  std::uint8_t strength : 7;
  /// The coupling is strong for the nodes at both ends.
  bool mutual : 1;
};

struct NodeGraph {
  PatternView pattern;
  Index block;
  Coupling* couplings;

  GS_HD Index node_of(Index row) const { return block == 1 ? row : row / block; }
  /// No aggregate spans two ranks, but a row may lean on another rank's.
  GS_HD bool is_ghost(Index node) const { return node * block >= pattern.rows; }

  /// Calls `visit(row, position, other node)` for the entries that lead out of a node, or for one
  /// lane's share of them.
  template <class Visit>
  GS_HD void for_each_link(Index node, const Visit& visit, int lane = 0, int lanes = 1) const {
    for (Index row = node * block; row < (node + 1) * block; ++row) {
      const Index end = pattern.end(row);
      for (Index n = pattern.begin(row) + lane; n < end; n += lanes) {
        if (const Index other = node_of(pattern.columns[n]); other != node) visit(row, n, other);
      }
    }
  }

  template <class Visit>
  GS_HD void for_each_mutual(Index node, const Visit& visit) const {
    for (Index row = node * block; row < (node + 1) * block; ++row) {
      const Index end = pattern.end(row);
      for (Index n = pattern.begin(row); n < end; ++n) {
        if (couplings[n].mutual) visit(node_of(pattern.columns[n]));
      }
    }
  }
};

struct CoupleAll {
  static constexpr const char* name = "couple all neighbours";
  NodeGraph graph;

  GS_HD void operator()(const Cell& node) const {
    const Index end = graph.pattern.end(node.index);
    for (Index n = graph.pattern.begin(node.index); n < end; ++n)
      graph.couplings[n] = graph.pattern.columns[n] != node.index ? Coupling{1, true} : Coupling{0, false};
  }
};

/// Sets the inverse root of a row to zero if the smoother solves that row well enough by itself: one with no
/// neighbours, a penalty or a dominant diagonal. Such rows join no aggregate.
struct SetAsideDominantRows {
  static constexpr const char* name = "set aside dominant rows";
  CsrView<double> a;
  double* inverse_roots;

  GS_HD void operator()(const Cell& cell) const {
    constexpr double least_share = 0.15;
    const Index row = cell.index;
    const double others = a.off_diagonal_sum(row);
    if (others * inverse_roots[row] * inverse_roots[row] <= least_share) inverse_roots[row] = 0;
  }
};

struct StrengthKernel {
  int lanes;
  NodeGraph graph;
  const double* values;
  /// ±1/√|aᵢᵢ|, with the diagonal's sign.
  const double* inverse_roots;
  float* strongest;

  /// Smooth errors follow only the couplings that oppose the diagonal. Within blocks signs mean nothing.
  GS_HD double pull(Index row, Index position) const {
    const double value = -values[position] * inverse_roots[row];
    return graph.block == 1 ? value : std::fabs(value);
  }
  /// The pull with the matrix scaled to a unit diagonal, so that both ends see the same.
  GS_HD double scaled(Index row, Index position) const {
    return pull(row, position) * std::fabs(inverse_roots[graph.pattern.columns[position]]);
  }
  /// Interpolation goes by this pull. It is not scaled, so that a row leans on a far stiffer neighbour.
  GS_HD double one_sided(Index row, Index position) const {
    if (graph.block != 1) return scaled(row, position);
    return inverse_roots[graph.pattern.columns[position]] != 0 ? pull(row, position) : 0;
  }
};

/// The largest of `measure(row, position)` over the links of a node, or zero.
template <class Group, class Measure>
GS_HD double largest_link(const NodeGraph& graph, Index node, const Group& group, const Measure& measure) {
  const auto of_lane = [&](int lane) {
    Maximum most{0};
    graph.for_each_link(node, [&](Index row, Index n, Index) { most.add(measure(row, n)); }, lane, group.lanes);
    return most;
  };
  return group.merge(of_lane).value();
}

struct FindStrongest : StrengthKernel {
  static constexpr const char* name = "find strongest couplings";

  template <class Group>
  GS_HD void operator()(Index node, const Group& group) const {
    const double most = largest_link(graph, node, group, [&](Index row, Index n) { return scaled(row, n); });
    if (group.leads()) strongest[node] = static_cast<float>(most);
  }
};

struct RateCouplings : StrengthKernel {
  static constexpr const char* name = "rate couplings";
  /// See TransferRecipe.
  double grouping_share, leaning_share;

  template <class Group>
  GS_HD void operator()(Index node, const Group& group) const {
    for (Index row = node * graph.block; row < (node + 1) * graph.block; ++row)
      for_each_entry(graph.pattern, row, group, [&](Index n) { graph.couplings[n] = {}; });
    if (strongest[node] == 0) return;
    const double most = largest_link(graph, node, group, [&](Index row, Index n) { return one_sided(row, n); });
    const auto rate = [&](Index row, Index n, Index other) {
      const bool mutual = !graph.is_ghost(other) &&
                          scaled(row, n) > grouping_share * std::max(strongest[node], strongest[other]);
      const double share = one_sided(row, n) / most;
      if (mutual || share > leaning_share)
        graph.couplings[n] = {static_cast<std::uint8_t>(static_cast<unsigned>(1.5 + 126 * share) & 127U),
                              mutual};
    };
    group.run([&](int lane) { graph.for_each_link(node, rate, lane, lanes); });
  }
};

}  // namespace graphsolve
