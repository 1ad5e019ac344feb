#pragma once

#include "solver/preconditioners/split/graphs.hpp"

// The kernels of split multigrid's cycle on coarse levels. Their extent is the level's room. T is the level's
// precision, and V that of its vectors.
namespace graphsolve {

template <class T>
struct NodeKernel {
  CoarseGraph<T> graph;
  Index nodes = 0;

  GS_HD void begin() { nodes = graph.nodes(); }
  GS_HD Index in_use() const { return nodes; }
  Index likely_items() const { return graph.likely_nodes; }
};

/// The lanes of a group share a node's row.
template <class T>
struct NodeRowKernel : NodeKernel<T> {
  /// Otherwise nvcc would put it into the base's padding, and GCC 11 behind that.
  alignas(NodeKernel<T>) int lanes;

  GS_HD auto fetch(Index node, int lane) const { return this->graph.row_of(node, {lane, lanes}); }
  /// The node's entry of Ax, in every lane.
  template <class V, class X>
  GS_HD V product(const auto& group, const auto& fetched, V own, const X& x) const {
    return group.sum([&](int lane) { return this->graph.product(fetched(lane), own, x); });
  }
};

template <class V>
struct NodeValues {
  using Value = V;
  const V* values;

  GS_HD V operator()(Index node) const { return values[node]; }
};

/// x, plus the next level's x at each node's parent.
template <class V>
struct CorrectedValues {
  using Value = V;
  const V* values;
  const Index* parents;
  const V* coarse_x;
  const NodeCounts* coarse;
  Index coarse_nodes = 0;

  GS_HD void begin() { coarse_nodes = coarse->nodes; }
  GS_HD V operator()(Index node) const {
    const Index parent = parents[node];
    return values[node] + (NodeFamilies::is_among(parent, coarse_nodes) ? coarse_x[parent] : 0);
  }
};

/// A cycle's first sweep is pointwise, so the kernel that writes b takes it too.
template <class V>
struct FirstSweep {
  V weight;
  V* result;

  GS_HD void take(Index node, V inverse_diagonal, V b) const { result[node] = weight * inverse_diagonal * b; }
};

template <class T, class V>
struct SweepFromZero : NodeKernel<T> {
  static constexpr const char* name = "sweep from zero";
  static constexpr int batch = 4;
  FirstSweep<V> sweep;
  const V* b;

  GS_HD std::array<V, 2> read(const Cell& node) const {
    if (node.index >= this->nodes) return {};
    return {this->graph.inverse_diagonal[node.index], b[node.index]};
  }
  GS_HD void operator()(const Cell& node, const std::array<V, 2>& values) const {
    if (node.index < this->nodes) sweep.take(node.index, values[0], values[1]);
  }
};

/// result = x + weight·D⁻¹(b − Ax)
template <class T, class X>
struct SweepNodes : NodeRowKernel<T> {
  using V = typename X::Value;
  static constexpr bool corrects = std::is_same_v<X, CorrectedValues<V>>;
  static constexpr const char* name = corrects ? "prolong, sweep" : "sweep";
  V weight;
  const V* b;
  X x;
  V* result;

  GS_HD void begin() {
    NodeKernel<T>::begin();
    if constexpr (corrects) x.begin();
  }
  GS_HD void operator()(Index node, const auto& group, const auto& fetched) const {
    const V step = weight * this->graph.inverse_diagonal[node];
    const V given = b[node];
    const V own = x(node);
    const V residual = given - this->product(group, fetched, own, x);
    if (group.leads()) result[node] = std::fma(step, residual, own);
  }
};

/// What the kernels that restrict have in common. They run over the parents, whose level is `graph`.
template <class T, class V>
struct RestrictionKernel : NodeKernel<T> {
  NodeFamilies families;
  V* coarse_b;
  FirstSweep<V> coarse_sweep;

  GS_HD void store(Index parent, V inverse_diagonal, V sum) const {
    coarse_b[parent] = sum;
    coarse_sweep.take(parent, inverse_diagonal, sum);
  }
};

template <class T, class V>
struct RestrictResiduals : RestrictionKernel<T, V>, FamilyLanes {
  using RestrictionKernel<T, V>::families;
  static constexpr const char* name = "residual, restrict";
  CoarseGraph<T> fine;
  const V* b;
  NodeValues<V> x;

  /// A lane's place in the list of children, and its share of the row of the child there.
  struct Cursor {
    Index place, end;
    typename CoarseGraph<T>::Row row;
  };

  GS_HD Cursor cursor_at(Index place, Index end, int lane) const {
    if (place >= end) return {place, end, {}};
    return {place, end, fine.row_of(families.children[place], of_links(lane))};
  }
  GS_HD Cursor fetch(Index parent, int lane) const {
    return cursor_at(families.offsets[parent] + of_children(lane).first, families.offsets[parent + 1], lane);
  }
  GS_HD void operator()(Index parent, const auto& group, const auto& fetched) const {
    const V inverse_diagonal = this->graph.inverse_diagonal[parent];
    const V total = group.sum([&](int lane) {
      V sum = 0;
      GS_ROLLED
      for (Cursor at = fetched(lane); at.place < at.end;
           at = cursor_at(at.place + of_children(lane).step, at.end, lane)) {
        const V given = b[at.row.node];
        sum += (of_links(lane).first == 0 ? given : 0) - fine.product(at.row, x(at.row.node), x);
      }
      return sum;
    });
    if (group.leads()) this->store(parent, inverse_diagonal, total);
  }
};

// A large level waits for memory, not for launches. It is read fastest in its own order and with one gather a
// link, so its transfers are kernels of their own.

template <class T>
struct StoreResiduals : NodeRowKernel<T> {
  static constexpr const char* name = "residual";
  const T* b;
  NodeValues<T> x;
  T* result;

  GS_HD void operator()(Index node, const auto& group, const auto& fetched) const {
    const T given = b[node];
    const T residual = given - this->product(group, fetched, x(node), x);
    if (group.leads()) result[node] = residual;
  }
};

template <class T>
struct SumChildren : RestrictionKernel<T, T> {
  using RestrictionKernel<T, T>::families;
  static constexpr const char* name = "restrict";
  static constexpr int lanes = 1;
  static constexpr int most_loaded = 8;
  const T* residuals;

  struct Children {
    Index next, end;
    std::array<Index, most_loaded> loaded;
  };

  GS_HD Children from(Index place, Index end) const {
    Children children{place, end, {}};
    GS_UNROLL
    for (int n = 0; n < GS_IN_FLIGHT(most_loaded); ++n, ++children.next)
      children.loaded[n] = children.next < end ? families.children[children.next] : nowhere;
    return children;
  }
  GS_HD Children fetch(Index parent, int /*lane*/) const {
    return from(families.offsets[parent], families.offsets[parent + 1]);
  }
  GS_HD void operator()(Index parent, const auto& /*one lane*/, const auto& fetched) const {
    const T inverse_diagonal = this->graph.inverse_diagonal[parent];
    T sum = 0;
    GS_ROLLED
    for (Children children = fetched(0);; children = from(children.next, children.end)) {
      GS_UNROLL
      for (int n = 0; n < GS_IN_FLIGHT(most_loaded); ++n)
        sum += children.loaded[n] != nowhere ? residuals[children.loaded[n]] : 0;
      if (children.next >= children.end) break;
    }
    this->store(parent, inverse_diagonal, sum);
  }
};

template <class T>
struct StoreCorrected : NodeKernel<T> {
  static constexpr const char* name = "prolong";
  static constexpr int batch = 4;
  CorrectedValues<T> x;
  T* result;

  GS_HD void begin() {
    NodeKernel<T>::begin();
    x.begin();
  }
  GS_HD T read(const Cell& node) const { return node.index < this->nodes ? x(node.index) : 0; }
  GS_HD void operator()(const Cell& node, T value) const {
    if (node.index < this->nodes) result[node.index] = value;
  }
};

}  // namespace graphsolve
