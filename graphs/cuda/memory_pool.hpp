#pragma once

#include <memory>

#include "graphs/cuda/handles.hpp"

namespace graphsolve {

/// A CUDA memory pool of the library's own; the device's default pool belongs to the host program. Even the
/// emptiest pool takes 32 MiB, so all executors on a GPU share one. That GPU must be current in every call.
class MemoryPool {
 public:
  static bool is_supported(int ordinal);
  /// The pool lives as long as someone holds it.
  static std::shared_ptr<MemoryPool> of(int ordinal);
  /// It returns null if nobody holds it.
  static std::shared_ptr<MemoryPool> existing(int ordinal);

  explicit MemoryPool(int ordinal);

  cudaMemPool_t get() const { return pool_.get(); }
  /// Memory that the pool has taken from the device and that nobody uses.
  std::size_t cached_bytes() const;
  /// Gives back the cached memory whose freeing the host has seen complete.
  void trim() const;

 private:
  Handle<cudaMemPool_t, cudaMemPoolDestroy> pool_;
};

}  // namespace graphsolve
