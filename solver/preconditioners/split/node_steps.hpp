#pragma once

#include "solver/preconditioners/split/cycle_kernels.hpp"

namespace graphsolve {

/// A coarse level, as a cycle sees it.
template <class T, class V = T>
struct NodeLevel {
  /// A sweep that is not one of a pair has this weight.
  static constexpr double single_weight = 0.8;

  CoarseGraph<T> graph;
  Index room;
  LevelVectors<V> vectors;
  /// A sweep gives each node so many lanes.
  int lanes;
  /// A pair of sweeps has these weights.
  std::array<V, 2> weights;
  /// Whether there is a pair of sweeps on the way down, and on the way up.
  bool has_two_down, has_two_up;
  /// The families lead here from the coarse level before, whose restriction gives each node these lanes.
  NodeFamilies families;
  FamilyLanes family_lanes;

  /// Each sweep moves to the other vector, and the last one ends in x.
  GS_HD V* smoothed() const { return has_two_up ? vectors.x : vectors.temporary; }
  GS_HD V* spare() const { return has_two_up ? vectors.temporary : vectors.x; }
  GS_HD FirstSweep<V> first_sweep() const {
    return has_two_down ? FirstSweep<V>{weights[0], spare()}
                        : FirstSweep<V>{static_cast<V>(single_weight), smoothed()};
  }
};

/// The steps of `v_cycle` on coarse levels, which start with the first sweep taken. `Launcher` is a Recorder or
/// a team, and `levels[l]` a NodeLevel.
template <class T, class V, class Launcher, class Levels>
struct NodeSteps {
  using Level = NodeLevel<T, V>;
  Launcher& launcher;
  Levels levels;
  int level_count;
  /// Where the first level's cycle ends.
  V* result;

  GS_HD int count() const { return level_count; }
  /// A team can read how many nodes there are.
  GS_HD static Index extent(const Level& level) {
    return std::is_const_v<Launcher> ? level.graph.nodes() : level.room;
  }
  GS_HD V* result_of(int l) const { return l == 0 ? result : levels[l].vectors.x; }

  template <class X>
  GS_HD void sweep(const Level& level, V weight, const X& x, V* to) const {
    launcher.run(extent(level), SweepNodes<T, X>{{{level.graph}, level.lanes}, weight, level.vectors.b, x, to});
  }
  GS_HD static RestrictionKernel<T, V> into(const Level& next) {
    return {{next.graph}, next.families, next.vectors.b, next.first_sweep()};
  }
  GS_HD static CorrectedValues<V> corrected(const Level& level, const Level& next) {
    return {level.smoothed(), next.families.parents, next.vectors.x, next.graph.counts};
  }
  template <class X>
  GS_HD void sweep_up(int l, const X& x) const {
    const Level& level = levels[l];
    sweep(level, level.has_two_up ? level.weights[1] : static_cast<V>(Level::single_weight), x,
          level.has_two_up ? level.spare() : result_of(l));
    if (level.has_two_up) sweep(level, level.weights[0], NodeValues<V>{level.spare()}, result_of(l));
  }

  GS_HD void smooth_down(int l) const {
    const Level& level = levels[l];
    if (level.has_two_down) sweep(level, level.weights[1], NodeValues<V>{level.spare()}, level.smoothed());
  }
  GS_HD void restrict_residual(int l) const {
    const Level& level = levels[l];
    const Level& next = levels[l + 1];
    launcher.run(extent(next),
                 RestrictResiduals<T, V>{
                     into(next), next.family_lanes, level.graph, level.vectors.b, {level.smoothed()}});
  }
  GS_HD void smooth_up(int l) const { sweep_up(l, corrected(levels[l], levels[l + 1])); }
  /// A weight of 1 solves for nodes without links, which is all that a complete hierarchy has left.
  GS_HD void solve_coarsest() const {
    const Level& last = levels[level_count - 1];
    launcher.run(extent(last),
                 SweepFromZero<T, V>{{last.graph}, {1, result_of(level_count - 1)}, last.vectors.b});
  }
};

}  // namespace graphsolve
