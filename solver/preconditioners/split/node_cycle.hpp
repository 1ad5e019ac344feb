#pragma once

#include "solver/preconditioners/multigrid/coarsening.hpp"
#include "solver/preconditioners/split/coarse_level.hpp"

namespace graphsolve {

inline double tune(const char* name, double usual) { const char* text = getenv(name); return text ? atof(text) : usual; } // TUNE

/// Of a pair of sweeps, on every level.
template <class T>
std::array<T, 2> split_weights() {
  const std::array<double, 2> weights = RoughWaves{tune("LO", 1.0 / 3), 2}.two_weights();
  return {static_cast<T>(weights[0]), static_cast<T>(weights[1])};
}

/// The levels that share a thread block have at most so much room.
inline constexpr Index most_resident_room = 4096;

/// How the coarse levels are visited. It holds no memory of its own.
template <class T>
class NodeCycle {
 public:
  NodeCycle() = default;
  /// `groupings[l]` leads from `levels[l]` to the next.
  NodeCycle(Count cells, const std::vector<CoarseLevel<T>>& levels, const std::vector<NodeGrouping<T>>& groupings)
      : weights_(split_weights<T>()), first_resident_(find_first_resident(levels)) {
    choose_k_cycles(cells, levels);
    bool is_visited_once = true;
    for (int l = 0; l < std::ssize(levels); ++l) {
      const CoarseLevel<T>& level = levels[l];
      const LevelVectors<T> v = level.vectors();
      is_visited_once = is_visited_once && !k_steps_[l];
      // One sweep down saves a pass over the links. Below a K-cycle that costs next to no iterations.
      const bool sweeps_twice = is_visited_once || (l >= first_resident_ && tune("RES2", 1) > 0) || (!k_steps_[l] && tune("V22", 0) > 0);
      const FirstSweep<T> first = sweeps_twice ? FirstSweep<T>{weights_[0], v.temporary} : FirstSweep<T>{static_cast<T>(0.8), v.x};
      views_.push_back({level.graph(), level.room(), v, lanes_for(likely_nodes(level), threads_at(l), 1, tune("LANES", 4)), first, {}, {}});
      if (l == 0) continue;
      views_[l].families = groupings[l - 1].families();
      views_[l].family_lanes = family_lanes(likely_nodes(levels[l - 1]), likely_nodes(level), threads_at(l - 1));
    }
  }

  /// Leaves an approximate solution for the first level's b in its x.
  void record(Recorder& rec) const {
    const NodeLevel<T>& first = views_.front();
    rec.run(first.room, SweepFromZero<T>{{first.graph}, first.first_sweep, first.vectors.b});
    record_solve(rec, 0);
  }

 private:
  static constexpr Count team_threads = 1024;

  /// A level that is empty now may fill later.
  static Count likely_nodes(const CoarseLevel<T>& level) {
    return level.planned_nodes() > 0 ? level.planned_nodes() : level.room();
  }
  Count threads_at(int l) const { return l < first_resident_ ? tune("THREADS", gpu_threads) : team_threads; }

  static FamilyLanes family_lanes(Count children, Count parents, Count threads) {
    const auto family = static_cast<std::size_t>(std::clamp<Count>(children / parents, 1, tune("FAMILY", 8)));
    const int lanes = lanes_for(parents, threads, static_cast<int>(std::bit_ceil(family)), max_group_lanes);
    return {lanes, lanes == max_group_lanes ? 2 : 1};
  }

  static int find_first_resident(const std::vector<CoarseLevel<T>>& levels) {
    // One thread block is slower on more nodes than the launches that it saves.
    const Count most_nodes = tune("RESIDENT", 1024);
    const auto count = static_cast<int>(levels.size());
    int first = count - 1;
    while (first > 0 && count - first < ResidentLevels<T>::most_levels &&
           levels[first - 1].room() <= most_resident_room && levels[first - 1].planned_nodes() <= most_nodes)
      --first;
    return first;
  }

  /// Each doubles the visits to the levels below it. So the work must shrink between them, and only levels too
  /// large to wait for latency get one after the first two.
  void choose_k_cycles(Count cells, const std::vector<CoarseLevel<T>>& levels) {
    const double least_shrink = tune("SHRINK", 2.3);
    const Index large_room = tune("LARGE", 200'000);
    k_steps_.resize(levels.size());
    int chosen = 0;
    auto finer = static_cast<double>(cells);
    for (int l = 0; l <= first_resident_; ++l) {
      const Index room = levels[l].room();
      if (room * least_shrink > finer || (chosen >= tune("KS", 2) && room < large_room)) continue;
      finer = room;
      k_steps_[l] = levels[l].k_step();
      ++chosen;
    }
  }

  void record_solve(Recorder& rec, int l) const {
    const NodeLevel<T>& level = views_[l];
    const std::optional<KStep<T>>& step = k_steps_[l];
    if (!step) {
      record_one_cycle(rec, l, level.vectors.x);
      return;
    }
    record_one_cycle(rec, l, step->c);
    rec.run(level.room, MeasureFirstStep<T>{*step, level.lanes, level.first_sweep, tune(l == 0 ? "GOOD" : "GOOD2", 0.25)});
    rec.only_if(&step->scalars->goes_on, [&, k_step = *step] {
      record_one_cycle(rec, l, k_step.x);
      rec.run(level.room, MeasureSecondStep<T>{k_step, level.lanes});
    });
    rec.run(level.room, CombineSteps<T>{*step});
  }

  void record_one_cycle(Recorder& rec, int l, T* result) const {
    const int remaining = static_cast<int>(views_.size()) - l;
    if (l == first_resident_) {
      ResidentLevels<T> resident{{}, remaining, weights_, result};
      std::copy(views_.begin() + l, views_.end(), resident.levels.begin());
      rec.run(resident);
      return;
    }
    const NodeSteps<T, Recorder> steps{rec, &views_[l], remaining, weights_, result};
    steps.smooth_down(0);
    steps.restrict_residual(0);
    record_solve(rec, l + 1);
    steps.smooth_up(0);
  }

  std::array<T, 2> weights_{};
  int first_resident_ = 0;
  std::vector<NodeLevel<T>> views_;
  std::vector<std::optional<KStep<T>>> k_steps_;
};

}  // namespace graphsolve
