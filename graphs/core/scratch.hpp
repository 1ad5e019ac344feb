#pragma once

#include "graphs/core/buffer.hpp"
#include "graphs/core/ceil_div.hpp"

namespace graphsolve {

/// Lends out the parts of a block, one after the other. Copies lend the same parts, so the users of different
/// copies must take turns, and find garbage each time. The parts keep the block alive.
class Scratch {
 public:
  /// It has nothing to lend.
  Scratch() = default;
  /// The block has room for so many arrays of `bytes_each`.
  Scratch(Executor& executor, Count arrays, Count bytes_each)
      : block_(std::make_shared<const Buffer<std::byte>>(executor, arrays * aligned(bytes_each))) {}

  template <class T>
  bool has_room_for(Count size) const {
    return block_ && size >= 0 && size <= (block_->size() - used_) / Count{sizeof(T)};
  }

  /// It returns the block's next part, or a separate array if that does not fit.
  template <class T>
  Buffer<T> take(Executor& executor, Count size) {
    if (!has_room_for<T>(size)) return {executor, size};
    std::byte* first = block_->data() + std::exchange(used_, used_ + aligned(size * Count{sizeof(T)}));
    return {executor, std::shared_ptr<void>(block_, first), size};
  }

  /// The room that an array takes if the next one is to be aligned as an allocation is.
  static Count aligned(Count bytes) {
    constexpr Count alignment = 256;
    return ceil_div(bytes, alignment) * alignment;
  }

 private:
  std::shared_ptr<const Buffer<std::byte>> block_;
  Count used_ = 0;
};

}  // namespace graphsolve
