#pragma once

#include "graphs/core/buffer.hpp"
#include "graphsolve/matrices.hpp"
#include "solver/linalg/real_view.hpp"

namespace graphsolve {

using InputArray = detail::RealArray<const void>;

InputArray input_of(const LastingArray& array);

void record_copy(Recorder& rec, const Extent& extent, const CopyCells& copy);

/// An array that a caller has handed over, checked against the extent that it must cover.
class CallersArray {
 public:
  /// The matrix has `dimensions` axes. It throws InputError, which begins with `name`.
  CallersArray(const char* name, const InputArray& array, const Extent& extent, int dimensions);

  const RealView<const void>& view() const { return view_; }
  bool is_dense() const { return is_dense_; }
  /// It counts from the first cell to the last, with whatever lies between.
  std::size_t bytes() const {
    return static_cast<std::size_t>(span_) * (view_.is_float32 ? sizeof(float) : sizeof(double));
  }
  bool overlaps(const CallersArray& other) const;
  /// A view that the executor's kernels can read. A GPU gets pageable memory through `copy`.
  RealView<const void> readable(Executor& executor, Buffer<std::byte>& copy) const;

 private:
  RealView<const void> view_;
  Count span_ = 1;
  bool is_dense_ = true;
};

}  // namespace graphsolve
