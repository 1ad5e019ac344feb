#pragma once

#include "graphs/core/scratch.hpp"
#include "solver/linalg/vector_kernels.hpp"
#include "solver/preconditioners/split/groupings.hpp"
#include "solver/preconditioners/split/k_cycle_kernels.hpp"
#include "solver/preconditioners/split/linking_kernels.hpp"

namespace graphsolve {

/// A GPU runs about so many threads at once. A level with fewer nodes waits for latency, which more lanes
/// shorten.
inline constexpr Count gpu_threads = 1 << 17;

/// What a level was like at its plan.
struct LevelFigures {
  Count nodes = 0;
  Count links = 0;
  Count room = 0;

  /// The room is for half as many nodes again, and for at least `least`.
  static Count room_for(Count nodes, Count least) { return std::max<Count>({nodes + nodes / 2, least, 1}); }

  /// Launches expect a few more nodes than at the plan. A level that is nearly empty then may fill later.
  Count likely_nodes() const { return std::clamp<Count>(nodes + nodes / 16, (room + 7) / 8, room); }
  /// Whether its nodes have more links than the cells of a whole grid.
  bool has_many_links() const { return links > 6 * nodes; }
  bool is_like_a_grid() const { return 2 * links < 13 * nodes; }
  /// A node's share of the links grows as its blocks split, and as solids leave.
  Count link_room() const {
    return std::min(std::max<Count>(7, nodes > 0 ? links / nodes + 1 : 0) * room, max_kernel_cells);
  }
};

/// One rank's part of a level that several build.
struct PartOfLevel {
  /// A rank that is alone has no network.
  Network* network = nullptr;
  /// The lanes set the order of some sums, so they follow the whole level's room. That is zero if this part is
  /// the whole level.
  Count whole_room = 0;
  /// The scratch takes what a cycle does not read, since the part is passed on as soon as it is built.
  Scratch scratch{};
};

/// One coarse level's memory, and how it is built. Its room is fixed by the plan, and its sizes live in device
/// memory, so it can be built anew inside a graph.
template <class T>
class CoarseLevel {
 public:
  /// Builds the level once, and keeps room for half as many nodes again, and for at least `least_room`.
  template <class Grouping>
  CoarseLevel(Executor& executor, Grouping& grouping, const PrefixSum& sum, Count least_room,
              PartOfLevel part = {})
      : counts_(executor, 1),
        k_scalars_(executor, std::vector<KScalars>(1)),
        room_(grouping.fine_room()),
        part_(std::move(part)) {
    run_now(executor, [&](Recorder& rec) { grouping.record_counting(rec, {counts_.data(), room_, true}); });
    planned_nodes_ = counts().nodes;
    make_node_room(executor, std::min<Count>(LevelFigures::room_for(planned_nodes_, least_room), room_));
    grouping.make_room(executor, room_);
    run_now(executor, [&](Recorder& rec) { record_link_offsets(rec, grouping, sum); });
    make_link_room(executor, sum.total());
    run_now(executor, [&](Recorder& rec) { record_links(rec, grouping); });
  }

  /// Makes room for so many nodes that come from elsewhere. `make_link_room` must follow.
  CoarseLevel(Executor& executor, Count nodes, Count least_room)
      : counts_(executor, 1), k_scalars_(executor, std::vector<KScalars>(1)), planned_nodes_(nodes) {
    make_node_room(executor, LevelFigures::room_for(nodes, least_room));
  }

  void make_link_room(Executor& executor, Count links) {
    planned_links_ = links;
    neighbours_ = part_.scratch.take<Index>(executor, figures().link_room());
    values_ = part_.scratch.take<Stored<T>>(executor, neighbours_.size());
    seams_ = part_.scratch.take<Seam>(executor, neighbours_.size());
  }
  /// The level has left so much of its part's scratch.
  Scratch spare_scratch() const { return part_.scratch; }
  /// The estimate includes a node's part in the groupings on both sides.
  static double bytes_a_node() {
    return 4 * sizeof(Index) + sizeof(NodeBox) + 6 * sizeof(T) +
           7 * (sizeof(Index) + sizeof(Stored<T>) + sizeof(Seam));
  }

  template <class Grouping>
  void record_refresh(Recorder& rec, const Grouping& grouping, const PrefixSum& sum) const {
    grouping.record_counting(rec, {counts_.data(), room_, true});
    if (part_.network != nullptr) rec.sum_over(part_.network, 1, SpreadFlag{&counts_.data()->is_crowded});
    rec.only_if(&counts_.data()->is_crowded,
                [&] { grouping.record_counting(rec, {counts_.data(), room_, false}); });
    record_link_offsets(rec, grouping, sum);
    record_links(rec, grouping);
  }

  /// Reading the counts waits for the device.
  NodeCounts counts() const { return counts_.download().front(); }
  LevelFigures figures() const { return {planned_nodes_, planned_links_, room_}; }
  Index link_room() const { return static_cast<Index>(values_.size()); }
  Index room() const { return room_; }
  CoarseGraph<T> graph() const {
    return {counts_.data(),           link_offsets_.data(), neighbours_.data(),
            values_.data(),           seams_.data(),        sinks_.data(),
            inverse_diagonal_.data(), boxes_.data(),        static_cast<Index>(figures().likely_nodes())};
  }
  LevelVectors<T> vectors() const { return {b_.data(), x_.data(), temporary_.data()}; }
  KStep<T> k_step() const { return {k_scalars_.data(), b_.data(), first_direction_.data(), x_.data()}; }

 private:
  void make_node_room(Executor& executor, Count room) {
    room_ = static_cast<Index>(room);
    for (Buffer<T>* vector : {&inverse_diagonal_, &b_, &x_, &temporary_})
      vector->ensure_size(executor, room_ + 1);
    // A cycle takes no K-step on a part.
    if (part_.whole_room == 0) first_direction_.ensure_size(executor, room_ + 1);
    link_offsets_ = part_.scratch.take<Index>(executor, room_ + 1);
    sinks_ = part_.scratch.take<T>(executor, room_ + 1);
    boxes_ = part_.scratch.take<NodeBox>(executor, room_);
  }

  template <class Grouping, class Graph = typename Grouping::Graph,
            class Families = typename Grouping::Families>
  LinkingKernel<Graph, Families> linking(const Grouping& grouping) const {
    const int lanes =
        lanes_each(part_.whole_room != 0 ? part_.whole_room : room_, 4 * gpu_threads, 2, Grouping::most_lanes);
    const int per_child = std::clamp(lanes / 8, 1, int{Grouping::most_lanes_per_child});
    return {{lanes, per_child}, grouping.fine(), grouping.families(), graph()};
  }

  template <class Grouping>
  void record_link_offsets(Recorder& rec, const Grouping& grouping, const PrefixSum& sum) const {
    grouping.record_families(rec, sum, room_);
    rec.run(room_, CountLinks<typename Grouping::Graph, typename Grouping::Families>{linking(grouping)});
    sum.record(rec, link_offsets_.view());
  }

  template <class Grouping>
  void record_links(Recorder& rec, const Grouping& grouping) const {
    rec.run(room_, SumLinks<typename Grouping::Graph, typename Grouping::Families>{
                       linking(grouping), grouping.inner_links(), link_room()});
  }

  Buffer<NodeCounts> counts_;
  Buffer<KScalars> k_scalars_;
  Buffer<Index> link_offsets_, neighbours_;
  Buffer<Stored<T>> values_;
  Buffer<T> sinks_, inverse_diagonal_, b_, x_, temporary_, first_direction_;
  Buffer<Seam> seams_;
  Buffer<NodeBox> boxes_;
  Index room_ = 0;
  PartOfLevel part_;
  Count planned_nodes_ = 0;
  Count planned_links_ = 0;
};

}  // namespace graphsolve
