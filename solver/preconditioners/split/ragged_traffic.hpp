#pragma once

#include "graphs/core/scratch.hpp"
#include "graphs/ranks/route.hpp"
#include "solver/linalg/prefix_sum.hpp"
#include "solver/preconditioners/split/ragged_kernels.hpp"

namespace graphsolve {

/// Finds places in messages for the items of a route's entries: the nodes of tiles, or the links of nodes.
/// Their numbers may change inside a graph, so the messages have a fixed room. An entry whose items do not fit
/// sends none.
class RaggedTraffic {
 public:
  RaggedTraffic() = default;
  /// Makes room for half as many items again as `offsets` gives the senders' entries now, and for at least so
  /// many in each slot. Both ends of a message come to the same room. The places lie in `scratch`.
  RaggedTraffic(Executor& executor, Scratch& scratch, const Route& entries, const Index* offsets,
                Count least_a_slot);

  /// Tells the receivers the counts, and places the items.
  void record_places(Recorder& rec, const Route& entries, const Index* offsets) const;
  /// Gives the receivers' entries their offsets, for so much room. It follows `record_places`.
  void record_offsets(Recorder& rec, const Route& entries, View<Index> offsets, Index room,
                      const PrefixSum& sum) const;

  RaggedSide senders() const { return sending_.view(); }
  RaggedSide receivers() const { return receiving_.view(); }
  const Traffic& traffic() const { return traffic_; }
  Count staying() const { return staying_; }
  /// So many items arrived at the plan.
  Count arriving() const { return arriving_; }

 private:
  struct Side {
    Buffer<Index> offsets;
    Buffer<RaggedSegment> segments;

    Count slots() const { return offsets.size() - 1; }
    RaggedSide view() const { return {segments.data(), static_cast<Index>(segments.size()), offsets.data()}; }
    void lay_out(Executor& executor, std::span<const Segment> slots, std::span<const Segment> places);
  };

  void record_counts(Recorder& rec, const Route& entries, const Index* offsets) const;

  Side sending_, receiving_;
  PrefixSum sum_;
  Traffic traffic_;
  Count staying_ = 0;
  Count arriving_ = 0;
};

/// Passes a value for each node of the tiles on a route.
class NodeRoute {
 public:
  NodeRoute() = default;
  NodeRoute(Executor& executor, Scratch& scratch, const RouteLists& tiles, const Index* offsets,
            std::size_t widest);

  /// These two find the nodes anew. Between them the receivers may take their offsets from `places`.
  void record_places(Recorder& rec, const Index* offsets) const { places_.record_places(rec, tiles_, offsets); }
  void record_lists(Recorder& rec, const ItemIndex& from, const ItemIndex& to) const;

  const Route& tiles() const { return tiles_; }
  const RaggedTraffic& places() const { return places_; }
  const Route& nodes() const { return nodes_; }

 private:
  Route tiles_;
  RaggedTraffic places_;
  Route nodes_;
};

}  // namespace graphsolve
