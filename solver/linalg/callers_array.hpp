#pragma once

#include "graphs/core/buffer.hpp"
#include "graphsolve/matrices.hpp"

namespace graphsolve {

/// An array that a caller has handed over, checked against the extent that it must cover.
class CallersArray {
 public:
  /// Throws InputError, which begins with `name`.
  CallersArray(const char* name, ArrayRef<const double> array, const Extent& extent);

  const StridedView<const double>& view() const { return view_; }
  bool is_dense() const { return is_dense_; }
  /// From the first cell to the last, with whatever lies between.
  std::size_t bytes() const { return static_cast<std::size_t>(span_) * sizeof(double); }
  bool overlaps(const CallersArray& other) const;

  /// A view that the executor's kernels can read. A host array goes through `copy`.
  StridedView<const double> readable(Executor& executor, Buffer<double>& copy) const;

 private:
  StridedView<const double> view_;
  Count span_ = 1;
  bool is_dense_ = true;
};

}  // namespace graphsolve
