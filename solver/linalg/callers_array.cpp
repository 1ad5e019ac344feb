#include "solver/linalg/callers_array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace graphsolve {

CallersArray::CallersArray(const char* name, ArrayRef<const double> array, const Extent& extent)
    : view_(StridedView<const double>::dense(array.data, extent)), span_(extent.cells()) {
  if (array.size != unknown_size && array.strides == Strides{} && array.size != span_) {
    throw InputError(fmt::format("{} has {} values, but {} are needed", name, array.size, span_));
  }
  if (array.data == nullptr) throw InputError(fmt::format("{} is null", name));
  if (array.strides == Strides{}) return;

  std::array axes{0, 1, 2};
  std::ranges::sort(axes, {}, [&](int axis) { return array.strides.at(axis); });
  span_ = 1;
  for (const int axis : axes) {
    const Count stride = array.strides.at(axis);
    if (extent[axis] == 1) continue;
    constexpr Count largest_span = Count{1} << 48;
    if (stride < span_ || stride > largest_span / extent[axis]) {
      throw InputError(
          fmt::format("{} has the strides {} for {} cells; they must be positive, and keep the cells apart",
                      name, fmt::join(array.strides, ", "), fmt::join(extent.counts, " x ")));
    }
    span_ += (extent[axis] - 1) * stride;
    is_dense_ = is_dense_ && view_.strides.at(axis) == stride;
    view_.strides.at(axis) = stride;
  }
  if (array.size != unknown_size && array.size < span_) {
    throw InputError(fmt::format("{} has {} values, but its strides reach over {}", name, array.size, span_));
  }
}

bool CallersArray::overlaps(const CallersArray& other) const {
  const std::less<> before;
  return before(view_.data, other.view_.data + other.span_) && before(other.view_.data, view_.data + span_);
}

StridedView<const double> CallersArray::readable(Executor& executor, Buffer<double>& copy) const {
  if (!executor.is_gpu() || executor.interop().residence_of(view_.data) == Residence::device) return view_;
  copy = Buffer<double>(executor, std::span(view_.data, span_));
  return {copy.data(), view_.strides};
}

}  // namespace graphsolve
