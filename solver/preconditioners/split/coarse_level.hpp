#pragma once

#include "solver/linalg/pattern_kernels.hpp"
#include "solver/linalg/prefix_sum.hpp"
#include "solver/preconditioners/split/cycle_kernels.hpp"
#include "solver/preconditioners/split/grouping_kernels.hpp"
#include "solver/preconditioners/split/k_cycle_kernels.hpp"
#include "solver/preconditioners/split/linking_kernels.hpp"

namespace graphsolve {

/// The level that a coarse one is built from. Its vectors serve as scratch, and each has a place to spare.
template <class Graph>
struct FineLevel {
  Graph graph;
  Index room;
  LevelVectors<typename Graph::T> vectors;
  /// Of the finest level.
  std::array<Index, 3> cells;
};

/// One coarse level's memory, and how it is built. Its room is fixed by the plan, and its sizes live in device
/// memory, so it can be built anew inside a graph.
template <class T>
class CoarseLevel {
 public:
  /// Builds it once, and keeps room for half as many nodes again, and for at least `least_room`.
  template <class Graph>
  CoarseLevel(Executor& executor, const FineLevel<Graph>& fine, const PrefixSum& sum, Count least_room)
      : counts_(executor, 1),
        k_scalars_(executor, std::vector<KScalars>(1)),
        parents_(executor, fine.room),
        children_(executor, fine.room),
        room_(fine.room),
        cells_(fine.cells) {
    const auto with_margin = [](Count size) { return size + size / 2; };
    run_now(executor, [&](Recorder& rec) { record_grouping(rec, fine, true); });
    const Count nodes = counts().nodes;
    room_ = static_cast<Index>(std::clamp<Count>(std::max(with_margin(nodes), least_room), 1, fine.room));
    for (Buffer<Index>* offsets : {&child_offsets_, &link_offsets_}) offsets->ensure_size(executor, room_ + 1);
    for (Buffer<T>* vector : {&sinks_, &inverse_diagonal_, &b_, &x_, &temporary_, &first_direction_})
      vector->ensure_size(executor, room_ + 1);
    boxes_.ensure_size(executor, room_);
    run_now(executor, [&](Recorder& rec) { record_families(rec, fine, sum); });
    const Count links = sum.total();
    // A node's share of the links grows as its blocks split, and as solids leave.
    const Count links_a_node = std::max<Count>(7, nodes > 0 ? links / nodes + 1 : 0);
    const Count link_room = std::min(links_a_node * room_, max_kernel_cells);
    neighbours_.ensure_size(executor, link_room);
    values_.ensure_size(executor, link_room);
    seams_.ensure_size(executor, link_room);
    run_now(executor, [&](Recorder& rec) { record_links(rec, fine); });
  }
  static double bytes(double room, double fine_room, std::size_t value_bytes) {
    const auto value = static_cast<double>(value_bytes);
    return fine_room * 2 * sizeof(Index) +
           room * (4 * sizeof(Index) + 6 * value + 7 * (sizeof(Index) + value + 1));
  }

  template <class Graph>
  void record_refresh(Recorder& rec, const FineLevel<Graph>& fine, const PrefixSum& sum) const {
    record_grouping(rec, fine, true);
    rec.only_if(&counts_.data()->is_crowded, [&] { record_grouping(rec, fine, false); });
    record_families(rec, fine, sum);
    record_links(rec, fine);
  }

  /// It waits.
  NodeCounts counts() const { return counts_.download().front(); }
  Index room() const { return room_; }
  NodeLevel<T> view(int lanes) const { return {graph(), families(), lanes, room_, vectors()}; }
  FineLevel<CoarseGraph<T>> as_fine() const { return {graph(), room_, vectors(), cells_}; }
  KStep<T> k_step() const {
    return {graph(), k_scalars_.data(), b_.data(), first_direction_.data(), x_.data(), temporary_.data()};
  }

 private:
  CoarseGraph<T> graph() const {
    return {counts_.data(), link_offsets_.data(), neighbours_.data(),       values_.data(),
            seams_.data(),  sinks_.data(),        inverse_diagonal_.data(), boxes_.data()};
  }
  Families families() const { return {parents_.data(), child_offsets_.data(), children_.data()}; }
  LevelVectors<T> vectors() const { return {b_.data(), x_.data(), temporary_.data()}; }

  template <class Graph>
  GroupingKernel<Graph> grouping(const FineLevel<Graph>& fine) const {
    return {fine.graph,
            families(),
            counts_.data(),
            room_,
            fine.vectors.temporary,
            reinterpret_cast<Index*>(fine.vectors.x),
            reinterpret_cast<Index*>(fine.vectors.b)};
  }

  template <class Graph>
  void record_grouping(Recorder& rec, const FineLevel<Graph>& fine, bool splits) const {
    // A link between liquid cells beside a gas is half the largest, and must count as strong.
    const T strong_share = splits ? static_cast<T>(0.35) : 0;
    rec.run(fine.room, FindLargestLinks<Graph>{grouping(fine)});
    rec.run(fine.room, JoinNodes<Graph>{grouping(fine), strong_share, fine.cells});
    rec.run(fine.room, CountParents<Graph>{grouping(fine), splits});
  }

  /// It ends with the offsets of the links.
  template <class Graph>
  void record_families(Recorder& rec, const FineLevel<Graph>& fine, const PrefixSum& sum) const {
    sum.record(rec, {grouping(fine).numbers, Count{fine.room} + 1});
    rec.run(room_, FillIndices{child_offsets_.data(), 0});
    rec.run(fine.room, NumberParents<Graph>{grouping(fine)});
    sum.record(rec, child_offsets_.view());
    rec.run(fine.room, ListChildren<Graph>{grouping(fine)});
    rec.run(room_, CountLinks<Graph>{{fine.graph, families(), graph()}});
    sum.record(rec, link_offsets_.view());
  }

  template <class Graph>
  void record_links(Recorder& rec, const FineLevel<Graph>& fine) const {
    rec.run(room_,
            SumLinks<Graph>{
                {fine.graph, families(), graph()}, fine.vectors.temporary, static_cast<Index>(values_.size())});
  }

  Buffer<NodeCounts> counts_;
  Buffer<KScalars> k_scalars_;
  Buffer<Index> parents_, children_, child_offsets_, link_offsets_, neighbours_;
  Buffer<T> values_, sinks_, inverse_diagonal_, b_, x_, temporary_, first_direction_;
  Buffer<Seam> seams_;
  Buffer<NodeBox> boxes_;
  Index room_;
  std::array<Index, 3> cells_;
};

}  // namespace graphsolve
