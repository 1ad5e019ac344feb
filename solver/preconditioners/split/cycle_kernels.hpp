#pragma once

#include "solver/preconditioners/multigrid/level_kernels.hpp"
#include "solver/preconditioners/multigrid/v_cycle.hpp"
#include "solver/preconditioners/split/graphs.hpp"

// The kernels of split multigrid's cycle. The finest level shares its sweeps with geometric multigrid. Kernels
// of coarse levels run over all the places that there is room for.
namespace graphsolve {

/// A coarse level's x, at a fine node.
template <class T>
struct Correction {
  const Index* parents;
  const T* coarse_x;
  const NodeCounts* coarse;
  Index coarse_nodes = 0;

  GS_HD void begin() { coarse_nodes = coarse->nodes; }
  GS_HD T operator()(Index node) const {
    const Index parent = parents[node];
    return Families::is_among(parent, coarse_nodes) ? coarse_x[parent] : 0;
  }
};

template <class Op>
struct CellResiduals {
  using T = typename Op::T;
  decltype(Op::stencil) stencil;
  const T* b;
  const T* x;

  GS_HD T operator()(Index node) const {
    const Cell cell = cell_from_index(node, stencil.lattice.cells[0], stencil.lattice.cells[1]);
    return b[node] - stencil.product(cell, ValueAt<T>{x});
  }
};

template <class Scalar>
struct NodeResiduals {
  using T = Scalar;
  CoarseGraph<T> graph;
  const T* b;
  const T* x;

  GS_HD T operator()(Index node) const {
    return b[node] - graph.product(node, [&](Index at) { return x[at]; });
  }
};

template <class Residuals>
struct RestrictToParents {
  using T = typename Residuals::T;
  static constexpr const char* name = "residual, restrict";
  int lanes;
  Residuals residuals;
  Families families;
  const NodeCounts* coarse;
  T* coarse_b;

  template <class Group>
  GS_HD void operator()(Index parent, const Group& group) const {
    if (parent >= coarse->nodes) return;
    const Index begin = families.offsets[parent];
    const Index end = families.offsets[parent + 1];
    const T total = group.sum([&](int lane) {
      T sum = 0;
      for (Index n = begin + lane; n < end; n += lanes) sum += residuals(families.children[n]);
      return sum;
    });
    if (group.leads()) coarse_b[parent] = total;
  }
};

template <class Op>
struct CorrectCells : LevelKernel<Op> {
  using T = typename Op::T;
  static constexpr const char* name = "prolong, sweep";
  Correction<T> correction;
  const T* b;
  const T* x;
  T* result;

  GS_HD void begin() {
    LevelKernel<Op>::begin();
    correction.begin();
  }
  GS_HD T read(const Cell& cell) const {
    const auto corrected = [&](const Cell& at) { return x[at.index] + correction(at.index); };
    return this->op.relaxed(cell, this->op.weights[1], b[cell.index], corrected);
  }
  GS_HD void operator()(const Cell& cell, T value) const { result[cell.index] = value; }
};

/// What a sweep over a coarse level starts from.
enum class SweepFrom { first_sweep, corrected_x, x };

/// result = u + weight·D⁻¹(b − Au)
template <class T, SweepFrom from>
struct SweepNodes {
  static constexpr const char* name =
      std::array{"two sweeps from zero", "prolong, sweep", "sweep"}[static_cast<std::size_t>(from)];
  CoarseGraph<T> graph;
  std::array<T, 2> weights;
  const T* b;
  const T* x;
  T* result;
  Correction<T> correction{};

  GS_HD void begin() {
    if constexpr (from == SweepFrom::corrected_x) correction.begin();
  }
  GS_HD T start(Index node) const {
    if constexpr (from == SweepFrom::first_sweep) {
      return weights[0] * graph.inverse_diagonal[node] * b[node];
    } else if constexpr (from == SweepFrom::corrected_x) {
      return x[node] + correction(node);
    } else {
      return x[node];
    }
  }
  GS_HD void operator()(const Cell& cell) const {
    const Index node = cell.index;
    if (node >= graph.nodes()) return;
    const T step = weights[from == SweepFrom::x ? 0 : 1] * graph.inverse_diagonal[node];
    result[node] =
        std::fma(step, b[node] - graph.product(node, [&](Index at) { return start(at); }), start(node));
  }
};

/// A coarse level, as a cycle sees it.
template <class T>
struct NodeLevel {
  CoarseGraph<T> graph;
  /// From the level before, whose restriction takes so many lanes.
  Families families;
  int lanes;
  Index room;
  LevelVectors<T> vectors;

  GS_HD Correction<T> correction() const { return {families.parents, vectors.x, graph.counts}; }
};

/// The steps of `v_cycle` on coarse levels. `Launcher` is a Recorder or a team.
template <class T, class Launcher>
struct NodeSteps {
  Launcher& launcher;
  const NodeLevel<T>* levels;
  int level_count;
  std::array<T, 2> weights;

  GS_HD int count() const { return level_count; }
  /// A team can read how many nodes there are.
  GS_HD Index extent(int l) const {
    return std::is_const_v<Launcher> ? levels[l].graph.nodes() : levels[l].room;
  }

  GS_HD void smooth_down(int l) const {
    const LevelVectors<T>& v = levels[l].vectors;
    launcher.run(extent(l), SweepNodes<T, SweepFrom::first_sweep>{levels[l].graph, weights, v.b, nullptr, v.x});
  }
  GS_HD void restrict_residual(int l) const {
    const LevelVectors<T>& v = levels[l].vectors;
    const NodeLevel<T>& next = levels[l + 1];
    launcher.run(
        extent(l + 1),
        RestrictToParents<NodeResiduals<T>>{
            next.lanes, {levels[l].graph, v.b, v.x}, next.families, next.graph.counts, next.vectors.b});
  }
  GS_HD void smooth_up(int l) const { smooth_up(l, levels[l].vectors.x); }
  GS_HD void smooth_up(int l, T* result) const {
    const LevelVectors<T>& v = levels[l].vectors;
    launcher.run(extent(l), SweepNodes<T, SweepFrom::corrected_x>{levels[l].graph, weights, v.b, v.x,
                                                                  v.temporary, levels[l + 1].correction()});
    launcher.run(extent(l), SweepNodes<T, SweepFrom::x>{levels[l].graph, weights, v.b, v.temporary, result});
  }
  /// A weight of 1 solves for nodes without links, which is all that a complete hierarchy has left.
  GS_HD void solve_coarsest() const {
    const NodeLevel<T>& last = levels[level_count - 1];
    launcher.run(extent(level_count - 1), SweepNodes<T, SweepFrom::first_sweep>{
                                              last.graph, {0, 1}, last.vectors.b, nullptr, last.vectors.x});
  }
};

/// A V-cycle over the small levels, in one thread block.
template <class T>
struct ResidentLevels {
  static constexpr const char* name = "coarse levels";
  static constexpr Index most_nodes = 4096;
  static constexpr int most_levels = 16;
  static constexpr std::size_t scratch_bytes = sizeof(double);
  std::array<NodeLevel<T>, most_levels> levels;
  int level_count;
  std::array<T, 2> weights;

  template <class Team>
  GS_HD void operator()(const Team& team) const {
    int in_use = 1;
    while (in_use < level_count && levels[in_use].graph.nodes() > 0) ++in_use;
    v_cycle(NodeSteps<T, const Team>{team, levels.data(), in_use, weights});
  }
};

}  // namespace graphsolve
