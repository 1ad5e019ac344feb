#pragma once

#include <unordered_map>

#include "graphs/cuda/memory_pool.hpp"

namespace graphsolve {

/// An executor's device memory. A new block may be used on any stream at once, and freeing one does not wait.
/// The GPU must be current in every call but the destructor.
class OrderedMemory {
 public:
  /// Blocks are freed in the order of `stream`. Nothing may ever be left waiting on `idle_stream`.
  OrderedMemory(int ordinal, cudaStream_t stream, cudaStream_t idle_stream);
  OrderedMemory(const OrderedMemory&) = delete;
  OrderedMemory& operator=(const OrderedMemory&) = delete;
  ~OrderedMemory();

  /// It returns null when memory has run out.
  void* try_allocate(std::size_t bytes);
  void free(void* memory);

  /// The blocks that exist now may be part of a caller's graph, which can run on any stream at any time. So
  /// `free` only retires them.
  void note_capture();
  /// If any blocks are retired, this waits for every stream and frees them.
  void free_retired();

  /// Gives all freed and retired memory back to the device. It waits for the work that may still use it.
  void trim();
  /// What the device has free, and what `trim` or the pool could add. It may wait for the stream.
  std::size_t free_bytes() const;

 private:
  enum class Use { own, captured, retired };
  struct Block {
    std::size_t bytes;
    Use use = Use::own;
  };

  void start_pools();
  void* try_take(std::size_t bytes);
  void give_back(void* memory, std::size_t bytes);
  void finish_large_frees() const;

  int ordinal_;
  cudaStream_t stream_, idle_stream_;
  bool has_pools_;
  /// The pool is joined at the first need, so that an Array or a Replay does not keep it alive.
  std::shared_ptr<MemoryPool> pool_;
  std::unordered_map<void*, Block> blocks_;
  std::size_t retired_bytes_ = 0;
  mutable bool has_large_frees_ = false;
};

/// It returns null for cudaErrorMemoryAllocation; other failures throw.
void* allocated_or_null(cudaError_t status, void* memory);

}  // namespace graphsolve
