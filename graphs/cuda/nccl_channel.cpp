#include <fmt/format.h>

#include <cstdlib>
#include <set>

#include "graphs/core/buffer.hpp"
#include "graphs/cuda/cuda_executor.hpp"
#include "graphs/cuda/shared_library.hpp"
#include "graphs/ranks/channel.hpp"

namespace graphsolve {
namespace {

/// The calls that we need, as NCCL 2 has them. The library is loaded when first needed, so no build or program
/// depends on it.
struct Nccl {
  using Comm = struct Opaque*;
  struct UniqueId {
    std::array<char, 128> bytes;
  };
  static constexpr int type_of_bytes = 0;

  void check(int status) const {
    if (status != 0) throw MachineError(fmt::format("NCCL failed: {}", error_string(status)));
  }

  SharedLibrary library{"nccl", 2};
  const char* (*error_string)(int) = library.find<const char*(int)>("ncclGetErrorString");
  int (*unique_id)(UniqueId*) = library.find<int(UniqueId*)>("ncclGetUniqueId");
  int (*connect)(Comm*, int, UniqueId, int) = library.find<int(Comm*, int, UniqueId, int)>("ncclCommInitRank");
  int (*destroy)(Comm) = library.find<int(Comm)>("ncclCommDestroy");
  int (*start_group)() = library.find<int()>("ncclGroupStart");
  int (*end_group)() = library.find<int()>("ncclGroupEnd");
  using OneWay = int(void*, std::size_t, int, int, Comm, void*);
  OneWay* send = library.find<OneWay>("ncclSend");
  OneWay* receive = library.find<OneWay>("ncclRecv");
  using Gather = int(const void*, void*, std::size_t, int, Comm, void*);
  Gather* all_gather = library.find<Gather>("ncclAllGather");
};

const Nccl& nccl() {
  static const Nccl loaded;
  return loaded;
}

class NcclChannel final : public DeviceChannel {
 public:
  NcclChannel(CudaExecutor& executor, Communicator& ranks) : ordinal_(executor.ordinal()), rank_(ranks.rank()) {
    Nccl::UniqueId id{};
    if (rank_ == 0) nccl().check(nccl().unique_id(&id));
    id = ranks.gather(id).front();
    Nccl::Comm comm = nullptr;
    nccl().check(nccl().connect(&comm, ranks.count(), id, rank_));
    comm_.reset(comm);
    fits_in_loops_ = !ranks.any(needs_the_host(executor, ranks));
  }
  NcclChannel(const NcclChannel&) = delete;
  NcclChannel& operator=(const NcclChannel&) = delete;
  ~NcclChannel() override {
    clean_up_on(ordinal_, [&] {
      static_cast<void>(stays_open_ ? comm_.release() : nullptr);
      comm_.reset();
    });
  }

  void pass(const Messages& messages, void* stream) override {
    if (auto* all = static_cast<std::byte*>(messages.gathered))
      nccl().check(nccl().all_gather(all + rank_ * messages.bytes_each, all, messages.bytes_each,
                                     Nccl::type_of_bytes, comm_.get(), stream));
    if (messages.list.empty()) return;
    nccl().check(nccl().start_group());
    int status = 0;
    for (const Message& message : messages.list) {
      if (status == 0)
        status = (message.is_send != 0 ? nccl().send : nccl().receive)(
            message.data, message.bytes, Nccl::type_of_bytes, message.peer, comm_.get(), stream);
    }
    nccl().check(std::max(status, nccl().end_group()));
  }

  bool fits_in_loops() const override { return fits_in_loops_; }
  void never_close() override { stays_open_ = true; }

 private:
  /// NCCL does not say whether its captures will have host or event nodes, so this looks at one.
  bool needs_the_host(CudaExecutor& executor, Communicator& ranks) {
    constexpr Count bytes = 16;
    const Buffer<std::byte> all(executor, bytes * (ranks.count() + 1));
    const Messages trial{
        {{(rank_ + 1) % ranks.count(), 1, all.data(), bytes},
         {(rank_ + ranks.count() - 1) % ranks.count(), 0, all.data() + bytes * ranks.count(), bytes}},
        all.data(),
        bytes};
    executor.zero(all.data(), all.bytes());
    ranks.check_in();
    pass(trial, executor.stream());
    executor.synchronize();
    Capture capture(executor.stream());
    pass(trial, executor.stream());
    const Graph graph = capture.finish();
    std::size_t count = 0;
    GS_CUDA(cudaGraphGetNodes(graph.get(), nullptr, &count));
    std::vector<cudaGraphNode_t> nodes(count);
    GS_CUDA(cudaGraphGetNodes(graph.get(), nodes.data(), &count));
    return std::ranges::any_of(nodes, [](cudaGraphNode_t node) {
      cudaGraphNodeType type{};
      GS_CUDA(cudaGraphNodeGetType(node, &type));
      return type == cudaGraphNodeTypeHost || type == cudaGraphNodeTypeEventRecord ||
             type == cudaGraphNodeTypeWaitEvent;
    });
  }

  struct Closer {
    void operator()(Nccl::Comm comm) const { nccl().destroy(comm); }
  };

  int ordinal_, rank_;
  std::unique_ptr<std::remove_pointer_t<Nccl::Comm>, Closer> comm_;
  bool fits_in_loops_ = false;
  bool stays_open_ = false;
};

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// NCCL refuses two ranks on one card, unless they have different host IDs.
std::size_t card_as_nccl_sees_it(int ordinal) {
  cudaDeviceProp properties{};
  GS_CUDA(cudaGetDeviceProperties(&properties, ordinal));
  return std::hash<std::string>()(variable("NCCL_HOSTID") +
                                  std::string(properties.uuid.bytes, sizeof(properties.uuid.bytes)));
}

}  // namespace

NcclOffer connect_by_nccl(Executor& executor, Communicator& ranks) {
  auto& gpu = dynamic_cast<CudaExecutor&>(executor);
  const DeviceScope scope(gpu.ordinal());
  if (ranks.any(variable("GRAPHSOLVE_NCCL") == "0")) return {nullptr, "GRAPHSOLVE_NCCL is 0"};
  const std::vector<std::size_t> cards = ranks.gather(card_as_nccl_sees_it(gpu.ordinal()));
  if (std::set(cards.begin(), cards.end()).size() != cards.size()) return {nullptr, "ranks share a GPU"};
  if (ranks.any(nccl().send == nullptr)) return {nullptr, "libnccl.so.2 cannot be loaded"};
  gpu.make_second_branch();
  return {std::make_unique<NcclChannel>(gpu, ranks)};
}

}  // namespace graphsolve
