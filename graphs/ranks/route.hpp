#pragma once

#include "graphs/ranks/mailbox.hpp"
#include "graphs/ranks/route_kernels.hpp"

namespace graphsolve {

template <class T>
void record_move(Recorder& rec, Count slots, const T* from, const Index* sources, T* to, const Index* targets) {
  using Bits = Word<sizeof(T)>;
  rec.run(slots, MoveEntries<sizeof(T)>{reinterpret_cast<const Bits*>(from), sources,
                                        reinterpret_cast<Bits*>(to), targets});
}

/// A route on the host. Both lists end with the entries that stay on this rank.
struct RouteLists {
  Traffic traffic{};
  /// The entry that each slot of the outbox is taken from, and that each of the inbox goes to.
  std::vector<Index> sources{}, targets{};
  /// No rank needs a message, since all entries stay where they are.
  bool is_local = false;
};

/// Brings entries of an array on some ranks to their places in an array on others, which may be the same array.
/// It serves for halos, for the way between two levels, and for gathering a small level.
class Route {
 public:
  Route() = default;
  /// A value may have up to `widest` bytes.
  Route(Executor& executor, const RouteLists& lists, std::size_t widest = sizeof(double))
      : Route(executor, lists.traffic, std::ssize(lists.sources) - lists.traffic.sent(), lists.is_local,
              widest) {
    sources_.upload(lists.sources);
    targets_.upload(lists.targets);
  }
  /// This route's lists are left for kernels to fill.
  Route(Executor& executor, const Traffic& traffic, Count staying, bool is_local, std::size_t widest)
      : mailbox_(executor, traffic, widest),
        sources_(executor, traffic.sent() + staying),
        targets_(executor, traffic.received() + staying),
        is_local_(is_local) {}

  /// The steps of `meanwhile` may overlap the messages. They see `from`, but not yet the new values of `to`.
  template <class T>
  void record(Recorder& rec, const T* from, T* to, const std::function<void()>& meanwhile = {}) const {
    const auto stay = [&] {
      if (staying() != 0) record_move(rec, staying(), from, sources() + sent(), to, targets() + received());
      if (meanwhile) meanwhile();
    };
    if (is_local_) {
      stay();
      return;
    }
    record_move(rec, sent(), from, sources(), mailbox_.outbox<T>(), nullptr);
    mailbox_.record_passing(rec, sizeof(T),
                            staying() != 0 || meanwhile ? std::function<void()>(stay) : nullptr);
    record_move(rec, received(), mailbox_.inbox<T>(), nullptr, to, targets());
  }

  /// Fills an array's ghosts.
  template <class T>
  void record(Recorder& rec, T* array) const {
    record<T>(rec, array, array);
  }

  /// This goes from an array with a value for each of `sources`, to one with a value for each of `targets`.
  template <class T>
  void record_by_slot(Recorder& rec, const T* from, T* to) const {
    record_move(rec, staying(), from + sent(), nullptr, to + received(), nullptr);
    if (is_local_) return;
    record_move(rec, sent(), from, nullptr, mailbox_.outbox<T>(), nullptr);
    mailbox_.record_passing(rec, sizeof(T));
    record_move(rec, received(), mailbox_.inbox<T>(), nullptr, to, nullptr);
  }

  /// This goes the way back. Nothing on the route may stay on its rank.
  template <class T>
  void record_back_by_slot(Recorder& rec, const T* from, T* to) const {
    record_move(rec, received(), from, nullptr, mailbox_.inbox<T>(), nullptr);
    mailbox_.record_returning(rec, sizeof(T));
    record_move(rec, sent(), mailbox_.outbox<T>(), nullptr, to, nullptr);
  }

  const Traffic& traffic() const { return mailbox_.traffic(); }
  bool is_local() const { return is_local_; }
  Index sent() const { return traffic().sent(); }
  Index received() const { return traffic().received(); }
  Index staying() const { return static_cast<Index>(sources_.size()) - sent(); }
  Index* sources() const { return sources_.data(); }
  Index* targets() const { return targets_.data(); }

 private:
  Mailbox mailbox_;
  Buffer<Index> sources_, targets_;
  bool is_local_ = true;
};

}  // namespace graphsolve
