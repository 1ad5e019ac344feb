#include "graphs/ranks/network.hpp"

#include "graphs/core/test_hooks.hpp"

namespace graphsolve {
namespace {

constexpr std::size_t most_sum_bytes = 2048;

}  // namespace

Network::Network(Executor& executor, Communicator& ranks) : executor_(executor), ranks_(ranks) {
  ranks.require_same(executor.is_gpu() ? "device: a GPU" : "device: the CPU");
  if (executor.is_gpu()) nccl_ = connect_by_nccl(executor, ranks);
  sums_ = Buffer<std::byte>(executor, static_cast<Count>(most_sum_bytes) * count(), memory());
  executor.network_ = this;
}

Network::~Network() {
  // NCCL waits for the end of every graph that holds its messages.
  executor_.trim_memory();
  executor_.network_ = nullptr;
}

bool Network::overlaps() const {
  return executor_.is_gpu() ? !is_staged() : test_hooks::overlap_on_cpus.load();
}

Mode Network::mode_for(Mode wanted) const {
  if (is_staged()) return Mode::stream;
  return wanted == Mode::loop && nccl_.channel && !nccl_.channel->fits_in_loops() ? Mode::replay : wanted;
}

std::string Network::describe() const {
  if (is_staged()) return "MPI through pinned memory, because " + nccl_.why_not;
  return nccl_.channel ? "NCCL" : "MPI";
}

void Network::join_callers_graph() {
  if (mode_for(Mode::loop) != Mode::loop) {
    throw InputError("these ranks' messages cannot be part of a captured graph, because " +
                     (is_staged() ? nccl_.why_not
                                  : "NCCL needs the host for them, as it does between nodes or without "
                                    "NCCL_GRAPH_MIXING_SUPPORT=0"));
  }
  if (nccl_.channel) nccl_.channel->never_close();
}

void Network::pass(const Messages& messages, void* stream) {
  if (nccl_.channel) {
    nccl_.channel->pass(messages, stream);
    return;
  }
  executor_.synchronize();
  ranks_.pass(messages);
}

void* Network::place_for_sums(std::size_t bytes_each) const {
  if (bytes_each > most_sum_bytes) throw InputError("a sum is too large to pass between ranks");
  return sums_.data();
}

std::shared_ptr<const Buffer<std::byte>> Network::new_room(Count bytes) const {
  auto room = std::make_shared<const Buffer<std::byte>>(executor_, bytes, memory());
  if (bytes != 0) executor_.zero(room->data(), room->bytes());
  return room;
}

std::shared_ptr<const Buffer<std::byte>> Network::room_for_exchange(Count bytes) {
  std::shared_ptr<const Buffer<std::byte>> room = largest_room_.lock();
  // Graphs point into a room, so it cannot grow. The margin lets a grid's faces follow its cells.
  if (!room || room->size() < bytes) largest_room_ = room = new_room(bytes + bytes / 8);
  return room;
}

}  // namespace graphsolve
