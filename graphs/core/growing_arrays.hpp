#pragma once

#include <memory>
#include <vector>

#include "graphs/core/buffer.hpp"

namespace graphsolve {

/// Arrays with so many values per item, which grow together and in place: pointers hold, and nothing is copied.
/// Each belongs to the Buffer that was fitted to it.
class GrowingArrays {
 public:
  /// Each array reserves addresses for `most_items`.
  GrowingArrays(Executor& executor, Count most_items) : executor_(executor), most_items_(most_items) {}

  Count items() const { return items_; }
  Count capacity() const { return capacity_; }
  Count most_items() const { return most_items_; }
  /// The bytes that one item takes in all arrays together.
  std::size_t item_bytes() const;

  /// Puts memory for this many items behind every array. If it throws OutOfMemory, nothing has changed.
  void reserve(Count capacity);

  /// Buffers take the new size when they are next fitted.
  void resize(Count items) {
    reserve(items);
    items_ = items;
  }

  /// Gives the buffer `per_item` values for each item. If it is one of these arrays already, its values stay.
  template <class T>
  void fit(Buffer<T>& buffer, Count per_item) {
    const std::size_t bytes = static_cast<std::size_t>(per_item) * sizeof(T);
    std::shared_ptr<void> memory = buffer.shared_memory();
    if (!holds(memory, bytes)) {
      memory.reset();
      buffer = {};
      memory = add(bytes);
    }
    buffer = Buffer<T>(executor_, std::move(memory), items_ * per_item);
  }

 private:
  class Array;

  bool holds(const std::shared_ptr<void>& memory, std::size_t item_bytes) const;
  std::shared_ptr<void> add(std::size_t item_bytes);
  void map_all(Count capacity);

  Executor& executor_;
  Count most_items_;
  Count items_ = 0;
  Count capacity_ = 0;
  std::vector<std::weak_ptr<Array>> arrays_;
};

}  // namespace graphsolve
