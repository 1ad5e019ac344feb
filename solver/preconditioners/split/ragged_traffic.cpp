#include "solver/preconditioners/split/ragged_traffic.hpp"

#include <numeric>

#include "solver/linalg/pattern_kernels.hpp"

namespace graphsolve {
namespace {

/// Adds a segment for the slots that stay.
std::vector<Segment> with_staying(std::vector<Segment> segments, Count staying) {
  const Index first = segments.empty() ? 0 : segments.back().end();
  segments.push_back({nowhere, first, static_cast<Index>(std::min(staying, max_kernel_cells - first))});
  return segments;
}

}  // namespace

RaggedTraffic::RaggedTraffic(Executor& executor, Scratch& scratch, const Route& entries, const Index* offsets,
                             Count least_a_slot) {
  sending_.offsets = scratch.take<Index>(executor, Count{entries.sent()} + entries.staying() + 1);
  receiving_.offsets = scratch.take<Index>(executor, Count{entries.received()} + entries.staying() + 1);
  sum_ = PrefixSum(executor, std::max(sending_.offsets.size(), receiving_.offsets.size()));
  run_now(executor, [&](Recorder& rec) { record_counts(rec, entries, offsets); });
  const auto counts_of = [&](const Side& side) {
    return to_host(executor, View<Index>{side.offsets.data(), side.slots()});
  };
  const std::vector<Index> sent = counts_of(sending_);
  const std::vector<Index> received = counts_of(receiving_);
  const auto items = [](const std::vector<Index>& counts, const Segment& slots) {
    return std::reduce(counts.begin() + slots.first, counts.begin() + slots.end(), Count{0});
  };
  const auto room = [&](const std::vector<Index>& counts, const Segment& slots) {
    return std::max(items(counts, slots) * 3 / 2, least_a_slot * slots.count);
  };
  const Traffic& slots = entries.traffic();
  std::vector<Count> rooms;
  for (const Segment& segment : slots.sends) traffic_.send(segment.peer, room(sent, segment));
  for (const Segment& segment : slots.receives)
    traffic_.receive(segment.peer, rooms.emplace_back(room(received, segment)));
  if (slots.gathers) traffic_ = Traffic::gathering(rooms, slots.sends.front().peer);
  const std::vector<Segment> all_received = with_staying(slots.receives, entries.staying());
  staying_ = room(received, all_received.back());
  for (const Segment& segment : all_received) arriving_ += items(received, segment);
  sending_.lay_out(executor, with_staying(slots.sends, entries.staying()),
                   with_staying(traffic_.sends, staying_));
  receiving_.lay_out(executor, all_received, with_staying(traffic_.receives, staying_));
}

void RaggedTraffic::Side::lay_out(Executor& executor, std::span<const Segment> slots,
                                  std::span<const Segment> places) {
  std::vector<RaggedSegment> table(slots.size());
  std::ranges::transform(slots, places, table.begin(), [](const Segment& of_slots, const Segment& of_places) {
    return RaggedSegment{of_slots.first, of_slots.end(), of_places.first, of_places.end()};
  });
  segments = Buffer<RaggedSegment>(executor, table);
}

void RaggedTraffic::record_counts(Recorder& rec, const Route& entries, const Index* offsets) const {
  rec.run(sending_.slots(), CountItems{entries.sources(), offsets, sending_.offsets.data()});
  entries.record_by_slot(rec, sending_.offsets.data(), receiving_.offsets.data());
}

void RaggedTraffic::record_places(Recorder& rec, const Route& entries, const Index* offsets) const {
  record_counts(rec, entries, offsets);
  if (traffic_.gathers) rec.run(receiving_.slots(), ClearUnusedSlots{receivers()});
  for (const Side* side : {&sending_, &receiving_}) sum_.record(rec, side->offsets.view());
}

void RaggedTraffic::record_offsets(Recorder& rec, const Route& entries, View<Index> offsets, Index room,
                                   const PrefixSum& sum) const {
  rec.run(offsets.size, FillIndices{offsets.data, 0});
  rec.run(receiving_.slots(), TakeCounts{receivers(), entries.targets(), offsets.data});
  sum.record(rec, offsets);
  rec.run(offsets.size, ClampOffsets{offsets.data, room});
}

NodeRoute::NodeRoute(Executor& executor, Scratch& scratch, const RouteLists& tiles, const Index* offsets,
                     std::size_t widest)
    : tiles_(executor, tiles, sizeof(Index)),
      // A tile that an interface cuts has two nodes or more.
      places_(executor, scratch, tiles_, offsets, 2),
      nodes_(executor, places_.traffic(), places_.staying(), tiles.is_local, widest) {}

void NodeRoute::record_lists(Recorder& rec, const ItemIndex& from, const ItemIndex& to) const {
  rec.run(nodes_.sent() + nodes_.staying(), FillIndices{nodes_.sources(), nowhere});
  rec.run(nodes_.received() + nodes_.staying(), FillIndices{nodes_.targets(), nowhere});
  rec.run(tiles_.sent() + tiles_.staying(),
          ListItems{places_.senders(), tiles_.sources(), from, nodes_.sources()});
  rec.run(tiles_.received() + tiles_.staying(),
          ListItems{places_.receivers(), tiles_.targets(), to, nodes_.targets()});
}

}  // namespace graphsolve
