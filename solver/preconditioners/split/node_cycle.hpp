#pragma once

#include <numeric>
#include <optional>

#include "solver/preconditioners/multigrid/coarsening.hpp"
#include "solver/preconditioners/split/coarse_level.hpp"
#include "solver/preconditioners/split/table_kernels.hpp"

namespace graphsolve {

inline double tune(const char* name, double usual) { const char* text = getenv(name); return text ? atof(text) : usual; } // TUNE

/// Of a pair of sweeps, on every level.
template <class T>
std::array<T, 2> split_weights() {
  const std::array<double, 2> weights = RoughWaves{tune("LO", 1.0 / 3), 2}.two_weights();
  return {static_cast<T>(weights[0]), static_cast<T>(weights[1])};
}

/// How the coarse levels are visited.
template <class T>
class NodeCycle {
 public:
  NodeCycle() = default;
  /// `groupings[l]` leads from `levels[l]` to the next.
  NodeCycle(Executor& executor, Count cells, const std::vector<CoarseLevel<T>>& levels,
            const std::vector<NodeGrouping<T>>& groupings) {
    std::vector<Count> rooms;
    for (const CoarseLevel<T>& level : levels) rooms.push_back(level.room());
    table_level_ = find_table_level(cells, rooms);
    table_.ensure_size(executor, rooms[table_level_] * rooms[table_level_]);
    choose_k_cycles(cells, levels);
    bool is_visited_once = true;
    for (int l = 0; l <= table_level_; ++l) {
      NodeLevel<T>& view = views_.emplace_back(view_of<T>(levels, groupings, l, tune("THREADS", gpu_threads)));
      view.vectors = levels[l].vectors();
      // Each sweep less saves a launch and a pass over the links. These cost next to no iterations.
      is_visited_once = is_visited_once && !k_steps_[l];
      view.has_two_down = is_visited_once || (k_steps_[l] && l == tune("K22", -1)) || (!k_steps_[l] && l + 1 < table_level_ && tune("V22", 0) > 0);
      view.has_two_up = is_visited_once || k_steps_[l] || l + tune("V11", 1) < table_level_;
    }
    tabulate_ = {{}, {}, static_cast<int>(levels.size()) - table_level_, table_.data()};
    Index start = 0;
    for (int n = 0; n < tabulate_.level_count; ++n) {
      tabulate_.levels.at(n) = view_of<double>(levels, groupings, table_level_ + n, team_threads);
      tabulate_.starts.at(n) = std::exchange(start, start + 3 * tabulate_.levels.at(n).room);
    }
  }

  /// The first level whose table takes at most four bytes for each cell, and whose cycle fits in a team.
  static int find_table_level(Count cells, std::span<const Count> rooms) {
    const auto fits = [&](std::span<const Count> rest) {
      constexpr Count always_small = 64;
      return (rest[0] <= always_small || 2 * rest[0] * rest[0] <= cells) && rest.size() <= TabulateCycle<T>::most_levels &&
             std::reduce(rest.begin(), rest.end()) <= TabulateCycle<T>::most_room;
    };
    auto first = static_cast<int>(rooms.size()) - 1;
    while (first > 0 && fits(rooms.subspan(first - 1))) --first;
    return first;
  }

  /// After the levels have been built.
  void record_refresh(Recorder& rec) const { rec.run(views_.back().room, tabulate_); }

  /// Leaves an approximate solution for the first level's b in its x.
  void record(Recorder& rec) const {
    const NodeLevel<T>& first = views_.front();
    rec.run(first.room, SweepFromZero<T, T>{{first.graph}, first.first_sweep(), first.vectors.b});
    record_solve(rec, 0);
  }

 private:
  static constexpr Count team_threads = 1024;
  /// A level with more room waits for memory, and one with less for latency.
  static constexpr Index large_room = 200'000;

  /// With pairs of sweeps, and no vectors yet.
  template <class V>
  static NodeLevel<T, V> view_of(const std::vector<CoarseLevel<T>>& levels,
                                 const std::vector<NodeGrouping<T>>& groupings, int l, Count threads) {
    const auto nodes = [&](int at) -> Count { return levels[at].likely_nodes(); };
    const int row_lanes = lanes_for(nodes(l), threads, levels[l].has_long_rows() ? tune("LONG", 2) : 1, tune("LANES", 4));
    NodeLevel<T, V> view{levels[l].graph(), levels[l].room(), {}, row_lanes, split_weights<V>(), true, true, {}, {}};
    if (l == 0) return view;
    const auto family = static_cast<std::size_t>(std::clamp<Count>(nodes(l - 1) / nodes(l), 1, tune("FAMILY", 8)));
    const int lanes = lanes_for(nodes(l), threads, static_cast<int>(std::bit_ceil(family)), max_group_lanes);
    view.families = groupings[l - 1].families();
    view.family_lanes = {lanes, lanes == max_group_lanes ? static_cast<int>(tune("PER", 2)) : 1};
    return view;
  }

  /// Each doubles the visits to the levels below it. So the work must shrink between them, and after the first
  /// two only large levels get one.
  void choose_k_cycles(Count cells, const std::vector<CoarseLevel<T>>& levels) {
    const double least_shrink = tune("SHRINK", 2.3);
    k_steps_.resize(table_level_ + 1);
    int chosen = 0;
    auto finer = static_cast<double>(cells);
    for (int l = 0; l <= table_level_; ++l) {
      const Index room = levels[l].room();
      if (room * least_shrink > finer || (chosen >= tune("KS", 2) && room < tune("LARGE", large_room))) continue;
      finer = room;
      k_steps_[l] = levels[l].k_step();
      ++chosen;
    }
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
    const NodeRowKernel<T> rows{{level.graph}, level.room < large_room ? std::max(1, level.lanes / 2) : level.lanes};
    const bool is_nested = std::any_of(k_steps_.begin(), k_steps_.begin() + l, [](const auto& above) { return above.has_value(); });
    record_one_cycle(rec, l, step.c);
    rec.run(level.room, MeasureFirstStep<T>{rows, step, level.first_sweep(), is_nested ? tune("GOOD2", 0.3) : tune("GOOD", 0.25)});
    rec.only_if(&step.scalars->goes_on, [&] {
      record_one_cycle(rec, l, step.x);
      rec.run(level.room, MeasureSecondStep<T>{rows, step});
    });
    rec.run(level.room, CombineSteps<T>{{level.graph}, step});
  }

  void record_one_cycle(Recorder& rec, int l, T* result) const {
    const NodeLevel<T>& level = views_[l];
    if (l == table_level_) {
      rec.run(level.room, ApplyTable<T>{{level.graph}, table_.data(), level.room, level.vectors.b, result});
      return;
    }
    const NodeSteps<T, T, Recorder, const NodeLevel<T>*> steps{rec, &level, 2, result};
    steps.smooth_down(0);
    if (level.graph.likely_nodes < (level.lanes > 1 && level.graph.likely_nodes > 70000 ? 0 : tune("SPLIT", 120000))) {
      steps.restrict_residual(0);
    } else {
      rec.run(level.room, StoreResiduals<T>{{{level.graph}, level.lanes}, level.vectors.b, {level.smoothed()}, level.spare()});
      steps.restrict_to(views_[l + 1], {static_cast<int>(tune("GATHER", 4)), 1}, StoredResiduals<T>{level.spare()});
    }
    record_solve(rec, l + 1);
    steps.smooth_up(0);
  }

  int table_level_ = 0;
  /// Both end with that level.
  std::vector<NodeLevel<T>> views_;
  std::vector<std::optional<KStep<T>>> k_steps_;
  Buffer<double> table_;
  TabulateCycle<T> tabulate_{};
};

}  // namespace graphsolve
