#pragma once

#include <numeric>
#include <optional>

#include "solver/preconditioners/multigrid/coarsening.hpp"
#include "solver/preconditioners/split/coarse_level.hpp"
#include "solver/preconditioners/split/table_kernels.hpp"
#include "solver/preconditioners/split/tiled_level.hpp"

namespace graphsolve {

/// A pair of sweeps has these weights on every level.
template <class T>
std::array<T, 2> split_weights() {
  const std::array<double, 2> weights = RoughWaves{1.0 / 3, 2}.two_weights();
  return {static_cast<T>(weights[0]), static_cast<T>(weights[1])};
}

/// The coarse levels. On several ranks, and in a reproducible plan, the first are tiled, up to one that is
/// gathered.
template <class T>
struct CoarseLevels {
  std::vector<TiledLevel<T>> tiled;
  std::vector<CoarseLevel<T>> whole;
  /// Grouping l leads from level l to the next.
  std::vector<NodeGrouping<T>> groupings;

  int count() const { return static_cast<int>(tiled.size() + whole.size()); }
  bool is_tiled(int l) const { return l < std::ssize(tiled); }
  /// The level as a cycle works on it, and as the level before restricts to it.
  const CoarseLevel<T>& stored(int l) const {
    return is_tiled(l) ? tiled[l].stored() : whole[l - tiled.size()];
  }
  const CoarseLevel<T>& built(int l) const { return is_tiled(l) ? tiled[l].built() : stored(l); }
  /// The figures are the same on every rank.
  LevelFigures figures(int l) const { return is_tiled(l) ? tiled[l].figures() : stored(l).figures(); }
};

/// How the coarse levels are visited.
template <class T>
class NodeCycle {
 public:
  NodeCycle() = default;
  /// The cycle keeps a pointer to the levels.
  NodeCycle(Executor& executor, Count cells, const CoarseLevels<T>& levels)
      : levels_(&levels), network_(executor.network()) {
    std::vector<Count> rooms(levels.count());
    for (int l = 0; l < levels.count(); ++l) rooms[l] = levels.figures(l).room;
    table_level_ = std::max(find_table_level(cells, rooms), static_cast<int>(levels.tiled.size()) - 1);
    table_.ensure_size(executor, rooms[table_level_] * rooms[table_level_]);
    choose_k_cycles(cells, levels);
    for (int l = 0; l <= table_level_; ++l) {
      NodeLevel<T>& view = views_.emplace_back(view_of<T>(levels, l, gpu_threads));
      view.vectors = levels.stored(l).vectors();
      // Each sweep less saves a pass over the links. That costs next to no iterations, unless it is on a level
      // that is passed over for a K-cycle, or on the one that must make up for that.
      view.has_two_down = is_below_k_cycle(l) ? !k_steps_[l] && is_above_k_cycle(l) : l > 0 || !k_steps_[l];
      view.has_two_up = !is_below_k_cycle(l) || k_steps_[l] || l + 1 < table_level_;
    }
    tabulate_ = {{}, {}, levels.count() - table_level_, table_.data()};
    Index start = 0;
    for (int n = 0; n < tabulate_.level_count; ++n) {
      tabulate_.levels.at(n) = view_of<double>(levels, table_level_ + n, team_threads);
      tabulate_.starts.at(n) = std::exchange(start, start + 3 * tabulate_.levels.at(n).room);
    }
  }

  /// The first level whose table takes at most eight bytes for each cell, and whose cycle fits in a team.
  static int find_table_level(Count cells, std::span<const Count> rooms) {
    const auto fits = [&](std::span<const Count> rest) {
      constexpr Count always_small = 64;
      return (rest[0] <= always_small || rest[0] * rest[0] <= cells) &&
             rest.size() <= TabulateCycle<T>::most_levels &&
             std::reduce(rest.begin(), rest.end()) <= TabulateCycle<T>::most_room;
    };
    auto first = static_cast<int>(rooms.size()) - 1;
    while (first > 0 && fits(rooms.subspan(first - 1))) --first;
    return first;
  }

  /// Tabulates the smallest levels, once all have been built.
  void record_refresh(Recorder& rec) const { rec.run(views_.back().room, tabulate_); }

  /// Leaves an approximate solution for the first built level's b in its x.
  void record(Recorder& rec) const {
    if (!levels_->is_tiled(0)) record_first_sweep(rec, 0);
    record_visit(rec, 0);
  }

 private:
  using Steps = NodeSteps<T, T, Recorder, const NodeLevel<T>*>;
  /// A level with more nodes waits for memory, and one with fewer for latency.
  static constexpr Index large_level = 100'000;

  /// The view has pairs of sweeps, and no vectors yet.
  template <class V>
  static NodeLevel<T, V> view_of(const CoarseLevels<T>& levels, int l, Count threads) {
    constexpr int most_row_lanes = 4;
    const auto nodes = [&](int at) -> Count { return levels.figures(at).likely_nodes(); };
    const int row_lanes = lanes_each(nodes(l), threads, 1, most_row_lanes);
    NodeLevel<T, V> view{levels.stored(l).graph(),
                         levels.stored(l).room(),
                         {},
                         row_lanes,
                         split_weights<V>(),
                         true,
                         true,
                         {},
                         {}};
    if (l == 0) return view;
    const auto family = static_cast<std::size_t>(std::clamp<Count>(nodes(l - 1) / nodes(l), 1, block_cells));
    const int lanes = lanes_each(nodes(l), threads, static_cast<int>(std::bit_ceil(family)));
    view.families = levels.groupings[l - 1].families();
    view.family_lanes = {lanes, lanes == max_group_lanes ? 2 : 1};
    return view;
  }

  /// Each K-cycle doubles the visits to its level and those below, so their room must be ever smaller. The
  /// first is taken as high up as its room allows, because starting lower costs rough media a third more
  /// iterations.
  void choose_k_cycles(Count cells, const CoarseLevels<T>& levels) {
    // A first level that has shrunk little repays one only where the medium has made it irregular.
    const double first_share = levels.figures(0).has_many_links() ? 0.8 : 0.43;
    constexpr double second_share = 0.14;
    constexpr double least_shrink = 2.3;
    k_steps_.resize(table_level_ + 1);
    int chosen = 0;
    double most_room = first_share * static_cast<double>(cells);
    for (int l = 0; l <= table_level_; ++l) {
      const auto room = static_cast<double>(levels.figures(l).room);
      if (room > most_room || !repays_k_cycle(levels, l, chosen)) continue;
      most_room = std::min(room / least_shrink, second_share * static_cast<double>(cells));
      KStep<T>& step = k_steps_[l].emplace(levels.stored(l).k_step());
      if (is_shared(l)) step.is_owned = levels.tiled[l].is_owned();
      ++chosen;
    }
  }

  /// Two K-cycles are always taken. Further ones repay on a large level, on one whose parents are too
  /// few to stand for it, and on stretched grids, whose uneven coarse cells make a V-cycle overshoot.
  bool repays_k_cycle(const CoarseLevels<T>& levels, int l, int chosen) const {
    constexpr Index large_room = 200'000;
    constexpr Count large_family = 12;
    // A fourth takes up to half as many sweeps again, and seldom saves an iteration.
    constexpr int most_if_stretched = 3;
    // Where the medium has hardly split the second level, the third serves as well and halves the visits to it.
    if (l == 1 && chosen == 1 && l + 1 < table_level_ && levels.figures(l).is_like_a_grid()) return false;
    if (chosen < 2) return true;
    if (l == table_level_) return false;
    const bool is_stretched = !k_steps_.front();
    return levels.figures(l).room >= large_room ||
           levels.figures(l).nodes > large_family * levels.figures(l + 1).nodes ||
           (is_stretched && chosen < most_if_stretched);
  }

  bool is_above_k_cycle(int l) const {
    return std::any_of(k_steps_.begin() + l + 1, k_steps_.end(),
                       [](const auto& step) { return step.has_value(); });
  }
  bool is_below_k_cycle(int l) const {
    return std::any_of(k_steps_.begin(), k_steps_.begin() + l,
                       [](const auto& step) { return step.has_value(); });
  }

  bool is_shared(int l) const { return levels_->is_tiled(l + 1); }

  void record_ghosts(Recorder& rec, int l, T* vector, const std::function<void()>& meanwhile = {}) const {
    if (is_shared(l)) {
      levels_->tiled[l].halo().record(rec, vector, vector, meanwhile);
    } else if (meanwhile) {
      meanwhile();
    }
  }

  void record_first_sweep(Recorder& rec, int l) const {
    const NodeLevel<T>& level = views_[l];
    rec.run(level.room, SweepFromZero<T, T>{{level.graph}, level.first_sweep(), level.vectors.b});
  }

  /// The level as the one before it sees it.
  NodeLevel<T> built_view(int l) const {
    NodeLevel<T> view = views_[l];
    view.graph = levels_->built(l).graph();
    view.room = levels_->built(l).room();
    view.vectors = levels_->built(l).vectors();
    // The first sweep that a restriction takes here is of no use, and must not go to x.
    if (levels_->is_tiled(l)) view.has_two_down = view.has_two_up = true;
    return view;
  }

  /// Leads from the built level's b to its x.
  void record_visit(Recorder& rec, int l) const {
    if (levels_->is_tiled(l)) {
      levels_->tiled[l].record_down(rec);
      record_first_sweep(rec, l);
    }
    record_solve(rec, l);
    if (levels_->is_tiled(l)) levels_->tiled[l].record_up(rec);
  }

  void record_solve(Recorder& rec, int l) const {
    const NodeLevel<T>& level = views_[l];
    const std::optional<KStep<T>>& chosen = k_steps_[l];
    if (!chosen) {
      record_one_cycle(rec, l, level.vectors.x);
      return;
    }
    const KStep<T>& step = *chosen;
    // Fewer thread blocks take less time to sum.
    const NodeRowKernel<T> rows{{level.graph}, std::max(1, level.lanes / 2)};
    // A second cycle repays less inside another K-cycle, which makes up for a part of what is left.
    const double good_enough = is_below_k_cycle(l) ? 0.3 : 0.25;
    Network* network = is_shared(l) ? network_ : nullptr;
    record_one_cycle(rec, l, step.c);
    record_ghosts(rec, l, step.c);
    rec.sum_over(network, level.room, MeasureFirstStep<T>{rows, step, level.first_sweep(), good_enough});
    rec.only_if(&step.scalars->goes_on, [&] {
      record_ghosts(rec, l, step.b);
      if (is_shared(l)) record_first_sweep(rec, l);
      record_one_cycle(rec, l, step.x);
      record_ghosts(rec, l, step.x);
      rec.sum_over(network, level.room, MeasureSecondStep<T>{rows, step});
    });
    rec.run(level.room, CombineSteps<T>{{level.graph}, step});
  }

  void record_one_cycle(Recorder& rec, int l, T* result) const {
    const NodeLevel<T>& level = views_[l];
    if (l == table_level_) {
      rec.run(level.room, ApplyTable<T>{{level.graph}, table_.data(), level.room, level.vectors.b, result});
      return;
    }
    const std::array both{level, built_view(l + 1)};
    const NodeLevel<T>& next = both[1];
    const Steps steps{rec, both.data(), 2, result};
    const bool is_large = levels_->figures(l).likely_nodes() >= large_level;
    steps.smooth_down(0);
    // The way up needs one more layer of ghosts than the sweeps have left right.
    record_ghosts(rec, l, level.smoothed(), [&] {
      if (!is_large) {
        steps.restrict_residual(0);
        return;
      }
      rec.run(
          level.room,
          StoreResiduals<T>{{{level.graph}, level.lanes}, level.vectors.b, {level.smoothed()}, level.spare()});
      rec.run(next.room, SumChildren<T>{Steps::into(next), level.spare()});
    });
    record_visit(rec, l + 1);
    if (!is_large || !levels_->figures(l).has_many_links()) {
      steps.smooth_up(0);
      return;
    }
    rec.run(level.room, StoreCorrected<T>{{level.graph}, Steps::corrected(level, next), level.smoothed()});
    steps.sweep_up(0, NodeValues<T>{level.smoothed()});
  }

  const CoarseLevels<T>* levels_ = nullptr;
  Network* network_ = nullptr;
  int table_level_ = 0;
  /// These two end with the table's level.
  std::vector<NodeLevel<T>> views_;

  std::vector<std::optional<KStep<T>>> k_steps_;
  Buffer<double> table_;
  TabulateCycle<T> tabulate_{};
};

}  // namespace graphsolve
