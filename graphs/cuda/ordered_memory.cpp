#include "graphs/cuda/ordered_memory.hpp"

namespace graphsolve {
namespace {

/// A pool grows in pieces of this size, each of which costs as much as a whole cudaMalloc. So larger blocks
/// come from cudaMalloc. cudaFreeAsync takes those too, and returns them to the device at the next wait.
constexpr std::size_t large_bytes = std::size_t{32} << 20U;

/// cudaFree waits for every stream, and unlike cudaDeviceSynchronize it leaves other threads' captures intact.
void wait_for_every_stream() {
  void* token = nullptr;
  if (cudaMalloc(&token, 1) == cudaSuccess) {
    GS_CUDA(cudaFree(token));
    return;
  }
  clear_cuda_error();
  GS_CUDA(cudaDeviceSynchronize());
}

}  // namespace

void* allocated_or_null(cudaError_t status, void* memory) {
  if (status == cudaErrorMemoryAllocation) {
    clear_cuda_error();
    return nullptr;
  }
  check_cuda(status, "allocating");
  return memory;
}

OrderedMemory::OrderedMemory(int ordinal, cudaStream_t stream, cudaStream_t idle_stream)
    : ordinal_(ordinal),
      stream_(stream),
      idle_stream_(idle_stream),
      has_pools_(MemoryPool::is_supported(ordinal)) {
  [[maybe_unused]] static const bool has_started = (start_pools(), true);
}

// A process's first use of a pool takes the driver about 10 ms. That belongs to starting CUDA, and not to
// whichever call happens to allocate first.
void OrderedMemory::start_pools() {
  void* memory = try_take(1);
  if (memory == nullptr) throw OutOfMemory(1, free_bytes());
  give_back(memory, 1);
  GS_CUDA(cudaStreamSynchronize(stream_));
  pool_.reset();
}

OrderedMemory::~OrderedMemory() {
  clean_up_on(ordinal_, [&] { trim(); });
}

void* OrderedMemory::try_allocate(std::size_t bytes) {
  void* memory = try_take(bytes);
  if (memory == nullptr) return nullptr;
  try {
    blocks_.emplace(memory, Block{bytes});
  } catch (...) {
    give_back(memory, bytes);
    throw;
  }
  return memory;
}

void* OrderedMemory::try_take(std::size_t bytes) {
  void* memory = nullptr;
  if (has_pools_ && bytes < large_bytes) {
    if (!pool_) pool_ = MemoryPool::of(ordinal_);
    // On an idle stream an allocation is complete at once, and reuses only memory whose work has ended. The
    // caller's streams and graphs then need no ordering with it.
    const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool_->get(), idle_stream_);
    if (allocated_or_null(status, memory) != nullptr) {
      GS_CUDA(cudaStreamSynchronize(idle_stream_));
      return memory;
    }
  }
  // A small block may still fit where a whole piece of the pool does not.
  const cudaError_t status = cudaMalloc(&memory, bytes);
  return allocated_or_null(status, memory);
}

void OrderedMemory::free(void* memory) {
  Block& block = blocks_.at(memory);
  const std::size_t bytes = block.bytes;
  if (block.use == Use::captured) {
    block.use = Use::retired;
    retired_bytes_ += bytes;
    return;
  }
  blocks_.erase(memory);
  give_back(memory, bytes);
}

void OrderedMemory::give_back(void* memory, std::size_t bytes) {
  if (!has_pools_) {
    GS_CUDA(cudaFree(memory));
    return;
  }
  GS_CUDA(cudaFreeAsync(memory, stream_));
  has_large_frees_ = has_large_frees_ || bytes >= large_bytes;
}

void OrderedMemory::note_capture() {
  for (auto& [memory, block] : blocks_) {
    if (block.use == Use::own) block.use = Use::captured;
  }
}

void OrderedMemory::free_retired() {
  if (retired_bytes_ == 0) return;
  wait_for_every_stream();
  for (auto entry = blocks_.begin(); entry != blocks_.end();) {
    const auto [memory, block] = *entry;
    if (block.use != Use::retired) {
      ++entry;
      continue;
    }
    entry = blocks_.erase(entry);
    retired_bytes_ -= block.bytes;
    give_back(memory, block.bytes);
  }
  finish_large_frees();
}

void OrderedMemory::finish_large_frees() const {
  if (has_large_frees_) GS_CUDA(cudaStreamSynchronize(stream_));
  has_large_frees_ = false;
}

void OrderedMemory::trim() {
  free_retired();
  GS_CUDA(cudaStreamSynchronize(stream_));
  if (const auto pool = MemoryPool::existing(ordinal_)) pool->trim();
}

std::size_t OrderedMemory::free_bytes() const {
  finish_large_frees();
  std::size_t free = 0;
  std::size_t total = 0;
  GS_CUDA(cudaMemGetInfo(&free, &total));
  const auto pool = MemoryPool::existing(ordinal_);
  return free + retired_bytes_ + (pool ? pool->cached_bytes() : 0);
}

}  // namespace graphsolve
