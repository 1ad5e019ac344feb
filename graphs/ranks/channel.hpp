#pragma once

#include "graphs/core/executor.hpp"
#include "graphs/ranks/communicator.hpp"

namespace graphsolve {

/// A way for messages to go from GPU to GPU, in a stream's order and without the host.
class DeviceChannel {
 public:
  virtual ~DeviceChannel() = default;
  virtual void pass(const Messages& messages, void* stream) = 0;
  /// Whether a WHILE node can hold its messages.
  virtual bool fits_in_loops() const = 0;
  /// Leaves the connection open for good, because a graph that holds its messages may outlive the channel.
  virtual void never_close() = 0;
};

struct NcclOffer {
  std::unique_ptr<DeviceChannel> channel;
  /// It is set if there is no channel.
  std::string why_not{};
};

/// It is collective, and every rank must have a GPU.
NcclOffer connect_by_nccl(Executor& executor, Communicator& ranks);

}  // namespace graphsolve
