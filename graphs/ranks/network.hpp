#pragma once

#include <memory>

#include "graphs/core/buffer.hpp"
#include "graphs/ranks/channel.hpp"

namespace graphsolve {

/// Joins an executor to those of the other ranks, for as long as it lives. GPUs pass messages through NCCL if
/// they can, and otherwise through pinned memory and the hosts. It must outlive the executor's runners.
class Network {
 public:
  /// It is collective.
  Network(Executor& executor, Communicator& ranks);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

  Executor& executor() const { return executor_; }
  Communicator& communicator() const { return ranks_; }
  int rank() const { return ranks_.rank(); }
  int count() const { return ranks_.count(); }

  /// The kind of memory that messages must be in.
  MemoryKind memory() const { return is_staged() ? MemoryKind::pinned : MemoryKind::device; }
  /// Whether kernels can run while messages are under way.
  bool overlaps() const;
  /// It returns the mode nearest to `wanted` that these messages allow.
  Mode mode_for(Mode wanted) const;
  /// It names the way that messages take, such as "NCCL".
  std::string describe() const;

  /// It throws InputError unless messages can be part of a caller's graph.
  void join_callers_graph();

  void pass(const Messages& messages, void* stream);
  /// The place has room for so many bytes from each rank.
  void* place_for_sums(std::size_t bytes_each) const;
  /// A room for messages is cleared, because unused slots travel too.
  std::shared_ptr<const Buffer<std::byte>> new_room(Count bytes) const;
  /// The room has at least so many bytes, and others may be given it too. Exchanges take turns, so they can
  /// share their boxes.
  std::shared_ptr<const Buffer<std::byte>> room_for_exchange(Count bytes);

 private:
  bool is_staged() const { return executor_.is_gpu() && !nccl_.channel; }

  Executor& executor_;
  Communicator& ranks_;
  NcclOffer nccl_;
  Buffer<std::byte> sums_;
  std::weak_ptr<const Buffer<std::byte>> largest_room_;
};

/// It returns null for an executor that is alone.
inline Communicator* communicator_of(const Executor& executor) {
  return executor.network() != nullptr ? &executor.network()->communicator() : nullptr;
}

}  // namespace graphsolve
