#include "graphs/cuda/memory_pool.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <mutex>

namespace graphsolve {
namespace {

struct Pools {
  std::mutex mutex;
  std::map<int, std::weak_ptr<MemoryPool>> by_ordinal;
};

/// The table is never destroyed, because a caller's static solver may outlive it.
Pools& pools() {
  static auto* const table = new Pools;
  return *table;
}

}  // namespace

bool MemoryPool::is_supported(int ordinal) {
  int supported = 0;
  GS_CUDA(cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, ordinal));
  return supported != 0;
}

std::shared_ptr<MemoryPool> MemoryPool::of(int ordinal) {
  const std::scoped_lock lock(pools().mutex);
  std::weak_ptr<MemoryPool>& entry = pools().by_ordinal[ordinal];
  std::shared_ptr<MemoryPool> pool = entry.lock();
  if (!pool) entry = pool = std::make_shared<MemoryPool>(ordinal);
  return pool;
}

std::shared_ptr<MemoryPool> MemoryPool::existing(int ordinal) {
  const std::scoped_lock lock(pools().mutex);
  const auto entry = pools().by_ordinal.find(ordinal);
  return entry != pools().by_ordinal.end() ? entry->second.lock() : nullptr;
}

MemoryPool::MemoryPool(int ordinal) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = ordinal;
  cudaMemPool_t pool = nullptr;
  GS_CUDA(cudaMemPoolCreate(&pool, &properties));
  pool_.reset(pool);
  // Set-up waits often, and by default every wait would empty the cache.
  std::uint64_t threshold = std::numeric_limits<std::uint64_t>::max();
  GS_CUDA(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  // Otherwise an allocation could be made to wait for the work that comes before somebody's free.
  int allowed = 0;
  GS_CUDA(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &allowed));
  // Allocations are made on idle streams, which follow no events.
  GS_CUDA(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseFollowEventDependencies, &allowed));
}

std::size_t MemoryPool::cached_bytes() const {
  std::uint64_t reserved = 0;
  std::uint64_t used = 0;
  GS_CUDA(cudaMemPoolGetAttribute(get(), cudaMemPoolAttrReservedMemCurrent, &reserved));
  GS_CUDA(cudaMemPoolGetAttribute(get(), cudaMemPoolAttrUsedMemCurrent, &used));
  // Another thread may have allocated between the two questions.
  return reserved - std::min(reserved, used);
}

void MemoryPool::trim() const { GS_CUDA(cudaMemPoolTrimTo(get(), 0)); }

}  // namespace graphsolve
