#include "graphs/ranks/mailbox.hpp"

#include "graphs/core/scratch.hpp"

namespace graphsolve {
namespace {

/// So many slots come before each rank's segment of a gather, for a sum to travel in.
constexpr Index spare_slots = 32;

Index slots_a_rank(const Traffic& gathering) {
  Index most = 0;
  for (const Segment& segment : gathering.receives) most = std::max(most, segment.count);
  return spare_slots + (most + 7) / 8 * 8;
}

Index checked_slots(Count slots) {
  if (slots > max_kernel_cells)
    throw InputError("a rank would have to pass more values than 32 bits can count");
  return static_cast<Index>(slots);
}

}  // namespace

void Traffic::append(std::vector<Segment>& segments, int peer, Count count) {
  const Index first = segments.empty() ? 0 : segments.back().end();
  segments.push_back({peer, first, checked_slots(first + count) - first});
}

Traffic Traffic::gathering(std::span<const Count> counts, int rank) {
  Traffic traffic;
  traffic.gathers = true;
  traffic.send(rank, counts[rank]);
  for (int peer = 0; peer < std::ssize(counts); ++peer) traffic.receive(peer, counts[peer]);
  const Count slots = slots_a_rank(traffic);
  for (Segment& segment : traffic.receives)
    segment.first = checked_slots((segment.peer + 1) * slots) - slots + spare_slots;
  return traffic;
}

Mailbox::Mailbox(Executor& executor, Traffic traffic, std::size_t widest)
    : network_(executor.network()), traffic_(std::move(traffic)) {
  if (network_ == nullptr) return;
  const auto bytes_of = [&](Count slots) { return slots * static_cast<Count>(widest); };
  // Sums wait in a gather's spare slots while other messages pass, so it has a room of its own.
  if (traffic_.gathers) {
    room_ = network_->new_room(bytes_of(Count{slots_a_rank(traffic_)} * network_->count()));
    inbox_ = room_->data();
    return;
  }
  const Count inbox_bytes = Scratch::aligned(bytes_of(traffic_.received()));
  room_ = network_->room_for_exchange(inbox_bytes + bytes_of(traffic_.sent()));
  inbox_ = room_->data();
  outbox_ = inbox_ + inbox_bytes;
}

Messages Mailbox::messages(std::size_t width, bool returns) const {
  Messages all;
  const auto add = [&](const std::vector<Segment>& segments, std::byte* box, bool is_send) {
    for (const Segment& segment : segments) {
      if (segment.count != 0)
        all.list.push_back({segment.peer, is_send ? 1 : 0, box + segment.first * width,
                            static_cast<Count>(segment.count * width)});
    }
  };
  add(traffic_.receives, inbox_, returns);
  add(traffic_.sends, outbox_, !returns);
  return all;
}

void Mailbox::record_passing(Recorder& rec, std::size_t width, const std::function<void()>& meanwhile) const {
  const auto pass = [&] { rec.pass(*network_, "exchange with neighbours", messages(width, false)); };
  if (network_ != nullptr && traffic_.gathers) {
    rec.gather(*network_, "gather from all ranks", inbox_, slots_a_rank(traffic_) * width, spare_slots * width);
  } else if (network_ != nullptr) {
    meanwhile ? rec.beside(*network_, pass) : pass();
  }
  if (!meanwhile) return;
  meanwhile();
  rec.join();
}

void Mailbox::record_returning(Recorder& rec, std::size_t width) const {
  rec.pass(*network_, "answer the neighbours", messages(width, true));
}

}  // namespace graphsolve
