#pragma once

#include "graphs/ranks/network.hpp"

namespace graphsolve {

/// The slots of an outbox or an inbox that belong to one rank.
struct Segment {
  int peer;
  Index first, count;

  Index end() const { return first + count; }
};

/// How many values a rank sends to each other, and receives from it.
struct Traffic {
  std::vector<Segment> sends{}, receives{};
  /// Every rank sends the same values to all, itself included.
  bool gathers = false;

  /// These throw InputError if 32 bits cannot count the slots.
  void send(int peer, Count count) { append(sends, peer, count); }
  void receive(int peer, Count count) { append(receives, peer, count); }
  /// Each rank sends `counts[rank]`.
  static Traffic gathering(std::span<const Count> counts, int rank);

  Index sent() const { return sends.empty() ? 0 : sends.back().end(); }
  /// A gather leaves slots between its segments unused.
  Index received() const { return receives.empty() ? 0 : receives.back().end(); }

 private:
  static void append(std::vector<Segment>& segments, int peer, Count count);
};

/// The memory in which values go to other ranks and arrive from them. Unless it is for a gather, other
/// mailboxes may use the same: it must be filled, passed and emptied before the next is touched.
class Mailbox {
 public:
  Mailbox() = default;
  /// A value may have up to `widest` bytes.
  Mailbox(Executor& executor, Traffic traffic, std::size_t widest);

  const Traffic& traffic() const { return traffic_; }

  template <class T>
  T* inbox() const {
    return reinterpret_cast<T*>(inbox_);
  }
  template <class T>
  T* outbox() const {
    return traffic_.gathers ? inbox<T>() + traffic_.receives[network_->rank()].first
                            : reinterpret_cast<T*>(outbox_);
  }

  /// Passes values of `width` bytes. The steps of `meanwhile` overlap that where they can, and hold no
  /// messages.
  void record_passing(Recorder& rec, std::size_t width, const std::function<void()>& meanwhile = {}) const;
  /// Passes values from the inboxes back to the outboxes. It is not for a gather.
  void record_returning(Recorder& rec, std::size_t width) const;

 private:
  Messages messages(std::size_t width, bool returns) const;

  Network* network_ = nullptr;
  Traffic traffic_;
  std::shared_ptr<const Buffer<std::byte>> room_;
  std::byte* inbox_ = nullptr;
  std::byte* outbox_ = nullptr;
};

}  // namespace graphsolve
