#pragma once

#include "solver/preconditioners/multigrid/v_cycle.hpp"
#include "solver/preconditioners/split/graphs.hpp"

// The kernels of split multigrid's cycle on coarse levels. Each runs over all the places that there is room for.
namespace graphsolve {

template <class T>
struct NodeKernel {
  CoarseGraph<T> graph;
  Index nodes = 0;

  GS_HD void begin() { nodes = graph.nodes(); }

  /// One entry of Ax, in every lane.
  template <class Group, class X>
  GS_HD T product(Index node, T own, const Group& group, const X& x) const {
    return group.sum([&](int lane) { return graph.product(node, own, {lane, group.lanes}, x); });
  }
};

template <class T>
struct NodeValues {
  const T* values;

  GS_HD T operator()(Index node) const { return values[node]; }
};

/// A cycle's first sweep is pointwise, so the kernel that writes b takes it too.
template <class T>
struct FirstSweep {
  T weight;
  T* result;

  GS_HD void take(Index node, T inverse_diagonal, T b) const { result[node] = weight * inverse_diagonal * b; }
};

template <class T>
struct SweepFromZero : NodeKernel<T> {
  static constexpr const char* name = "sweep from zero";
  FirstSweep<T> sweep;
  const T* b;

  GS_HD void operator()(const Cell& node) const {
    if (node.index < this->nodes) sweep.take(node.index, this->graph.inverse_diagonal[node.index], b[node.index]);
  }
};

/// Runs over the parents, whose level is `graph`.
template <class T>
struct RestrictToParents : NodeKernel<T>, FamilyLanes {
  static constexpr const char* name = "residual, restrict";
  NodeFamilies families;
  CoarseGraph<T> fine;
  const T* b;
  NodeValues<T> x;
  T* coarse_b;
  FirstSweep<T> coarse_sweep;

  template <class Group>
  GS_HD void operator()(Index parent, const Group& group) const {
    if (parent >= this->nodes) return;
    const T inverse_diagonal = this->graph.inverse_diagonal[parent];
    const T total = group.sum([&](int lane) {
      const Share share = of_links(lane);
      T sum = 0;
      families.for_each_child(parent, of_children(lane), [&](Index child) {
        const T given = b[child];
        sum += (share.first == 0 ? given : 0) - fine.product(child, x(child), share, x);
      });
      return sum;
    });
    if (!group.leads()) return;
    coarse_b[parent] = total;
    coarse_sweep.take(parent, inverse_diagonal, total);
  }
};

/// x, plus the next level's x at each node's parent.
template <class T>
struct CorrectedValues {
  const T* values;
  const Index* parents;
  const T* coarse_x;
  const NodeCounts* coarse;
  Index coarse_nodes = 0;

  GS_HD void begin() { coarse_nodes = coarse->nodes; }
  GS_HD T operator()(Index node) const {
    const Index parent = parents[node];
    return values[node] + (NodeFamilies::is_among(parent, coarse_nodes) ? coarse_x[parent] : 0);
  }
};

/// result = x + weight·D⁻¹(b − Ax)
template <class T, class X>
struct SweepNodes : NodeKernel<T> {
  static constexpr bool corrects = std::is_same_v<X, CorrectedValues<T>>;
  static constexpr const char* name = corrects ? "prolong, sweep" : "sweep";
  int lanes;
  T weight;
  const T* b;
  X x;
  T* result;

  GS_HD void begin() {
    NodeKernel<T>::begin();
    if constexpr (corrects) x.begin();
  }
  template <class Group>
  GS_HD void operator()(Index node, const Group& group) const {
    if (node >= this->nodes) return;
    const T step = weight * this->graph.inverse_diagonal[node];
    const T given = b[node];
    const T own = x(node);
    const T residual = given - this->product(node, own, group, x);
    if (group.leads()) result[node] = std::fma(step, residual, own);
  }
};

/// A coarse level, as a cycle sees it.
template <class T>
struct NodeLevel {
  CoarseGraph<T> graph;
  Index room;
  LevelVectors<T> vectors;
  /// For each node, in a sweep.
  int lanes;
  /// The first sweep from zero. If that goes into `vectors.temporary`, a second one follows.
  FirstSweep<T> first_sweep;
  /// From the coarse level before, and the lanes for each node in its restriction.
  NodeFamilies families;
  FamilyLanes family_lanes;
};

/// The steps of `v_cycle` on coarse levels, which start with the first sweep taken. `Launcher` is a Recorder or
/// a team.
template <class T, class Launcher>
struct NodeSteps {
  Launcher& launcher;
  const NodeLevel<T>* levels;
  int level_count;
  std::array<T, 2> weights;
  /// Where the first level's cycle ends.
  T* result;

  GS_HD int count() const { return level_count; }
  /// A team can read how many nodes there are.
  GS_HD Index extent(int l) const {
    return std::is_const_v<Launcher> ? levels[l].graph.nodes() : levels[l].room;
  }
  GS_HD T* result_of(int l) const { return l == 0 ? result : levels[l].vectors.x; }

  template <class X>
  GS_HD void sweep(int l, T weight, const X& x, T* to) const {
    const NodeLevel<T>& level = levels[l];
    launcher.run(extent(l), SweepNodes<T, X>{{level.graph}, level.lanes, weight, level.vectors.b, x, to});
  }

  GS_HD void smooth_down(int l) const {
    const LevelVectors<T>& v = levels[l].vectors;
    if (levels[l].first_sweep.result != v.x) sweep(l, weights[1], NodeValues<T>{v.temporary}, v.x);
  }
  GS_HD void restrict_residual(int l) const {
    const LevelVectors<T>& v = levels[l].vectors;
    const NodeLevel<T>& next = levels[l + 1];
    launcher.run(extent(l + 1), RestrictToParents<T>{{next.graph}, next.family_lanes, next.families,
                                levels[l].graph, v.b, {v.x}, next.vectors.b, next.first_sweep});
  }
  GS_HD void smooth_up(int l) const {
    const LevelVectors<T>& v = levels[l].vectors;
    const NodeLevel<T>& next = levels[l + 1];
    sweep(l, weights[1], CorrectedValues<T>{v.x, next.families.parents, next.vectors.x, next.graph.counts},
          v.temporary);
    sweep(l, weights[0], NodeValues<T>{v.temporary}, result_of(l));
  }
  /// A weight of 1 solves for nodes without links, which is all that a complete hierarchy has left.
  GS_HD void solve_coarsest() const {
    const int l = level_count - 1;
    launcher.run(extent(l), SweepFromZero<T>{{levels[l].graph}, {1, result_of(l)}, levels[l].vectors.b});
  }
};

/// A V-cycle over the small levels, in one thread block.
template <class T>
struct ResidentLevels {
  static constexpr const char* name = "coarse levels";
  static constexpr int most_levels = 16;
  static constexpr std::size_t scratch_bytes = sizeof(double);
  std::array<NodeLevel<T>, most_levels> levels;
  int level_count;
  std::array<T, 2> weights;
  T* result;

  template <class Team>
  GS_HD void operator()(const Team& team) const {
    int in_use = 1;
    // Read together, the counts take one trip to memory. Once a level is empty, all further ones are.
    GS_UNROLL
    for (int l = 1; l < most_levels; ++l) in_use += l < level_count && levels[l].graph.nodes() > 0 ? 1 : 0;
    v_cycle(NodeSteps<T, const Team>{team, levels.data(), in_use, weights, result});
  }
};

}  // namespace graphsolve
