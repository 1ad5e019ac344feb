#include "graphs/core/growing_arrays.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace graphsolve {

class GrowingArrays::Array {
 public:
  Array(Executor& executor, std::size_t item_bytes, Count most_items)
      : executor_(executor),
        item_bytes_(item_bytes),
        range_(executor.reserve_addresses(item_bytes * static_cast<std::size_t>(most_items))) {}
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { unmap_from(0); }

  void* data() const { return range_->data(); }
  std::size_t item_bytes() const { return item_bytes_; }

  /// Maps one more piece, or unmaps those that are not needed.
  void map_for(Count items) {
    const std::size_t end = range_->whole_granules(item_bytes_ * static_cast<std::size_t>(items));
    unmap_from(end);
    if (end <= mapped_) return;
    piece_starts_.reserve(piece_starts_.size() + 1);
    executor_.map(*range_, mapped_, end - mapped_);
    piece_starts_.push_back(std::exchange(mapped_, end));
  }

 private:
  void unmap_from(std::size_t offset) noexcept {
    for (; !piece_starts_.empty() && piece_starts_.back() >= offset; piece_starts_.pop_back()) {
      executor_.unmap(*range_, piece_starts_.back(), mapped_ - piece_starts_.back());
      mapped_ = piece_starts_.back();
    }
  }

  Executor& executor_;
  std::size_t item_bytes_;
  std::unique_ptr<AddressRange> range_;
  std::vector<std::size_t> piece_starts_;
  std::size_t mapped_ = 0;
};

std::size_t GrowingArrays::item_bytes() const {
  std::size_t bytes = 0;
  for (const auto& entry : arrays_) {
    if (const auto array = entry.lock()) bytes += array->item_bytes();
  }
  return bytes;
}

void GrowingArrays::reserve(Count capacity) {
  if (capacity <= capacity_) return;
  if (capacity > most_items_) {
    throw InputError(fmt::format("arrays reserved for {} items cannot hold {}", most_items_, capacity));
  }
  try {
    map_all(capacity);
  } catch (const OutOfMemory&) {
    map_all(capacity_);
    throw;
  }
  capacity_ = capacity;
}

void GrowingArrays::map_all(Count capacity) {
  for (const auto& entry : arrays_) {
    if (const auto array = entry.lock()) array->map_for(capacity);
  }
}

bool GrowingArrays::holds(const std::shared_ptr<void>& memory, std::size_t item_bytes) const {
  return std::ranges::any_of(arrays_, [&](const auto& entry) {
    const auto array = entry.lock();
    return array && array->data() == memory.get() && array->item_bytes() == item_bytes;
  });
}

std::shared_ptr<void> GrowingArrays::add(std::size_t item_bytes) {
  std::erase_if(arrays_, [](const auto& entry) { return entry.expired(); });
  const auto array = std::make_shared<Array>(executor_, item_bytes, most_items_);
  array->map_for(capacity_);
  arrays_.push_back(array);
  return {array, array->data()};
}

}  // namespace graphsolve
