#pragma once

#include "graphs/core/view.hpp"

namespace graphsolve {

/// A strided array of doubles or floats, as callers have them. `Void` is void or const void.
template <class Void>
struct RealView {
  Void* data = nullptr;
  std::array<Count, 3> strides{};
  bool is_float32 = false;

  RealView() = default;
  RealView(Void* first, const std::array<Count, 3>& distances, bool holds_floats)
      : data(first), strides(distances), is_float32(holds_floats) {}
  template <class T>
  RealView(const StridedView<T>& doubles) : data(doubles.data), strides(doubles.strides) {}

  GS_HD double operator[](const Cell& cell) const {
    return is_float32 ? static_cast<const float*>(data)[offset(cell)]
                      : static_cast<const double*>(data)[offset(cell)];
  }
  GS_HD void store(const Cell& cell, double value) const {
    if (is_float32) {
      static_cast<float*>(data)[offset(cell)] = static_cast<float>(value);
    } else {
      static_cast<double*>(data)[offset(cell)] = value;
    }
  }
  GS_HD Count offset(const Cell& cell) const {
    return cell.at[0] * strides[0] + cell.at[1] * strides[1] + cell.at[2] * strides[2];
  }
  /// The same array, with its first cell at the given coordinates. Only cells from there on may be used.
  RealView moved_to(const std::array<Index, 3>& first) const {
    if (data == nullptr) return *this;
    const auto bytes =
        static_cast<std::uintptr_t>(offset({first, 0})) * (is_float32 ? sizeof(float) : sizeof(double));
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address lies before the array, where no pointer may step.
    return {reinterpret_cast<Void*>(reinterpret_cast<std::uintptr_t>(data) - bytes), strides, is_float32};
  }

  bool is_dense(const Extent& extent) const {
    return strides == StridedView<double>::dense(nullptr, extent).strides;
  }
  bool operator==(const RealView&) const = default;
};

/// to = from + added, between any two layouts and types. A null `from` or `added` is zero.
struct CopyCells {
  static constexpr const char* name = "copy";
  static constexpr int dimensions = 3;
  static constexpr int batch = 4;
  RealView<const void> from;
  RealView<void> to;
  /// It is laid out as `to` is.
  const double* added = nullptr;

  GS_HD double read(const Cell& cell) const {
    const double value = from.data != nullptr ? from[cell] : 0;
    return added != nullptr ? value + added[to.offset(cell)] : value;
  }
  GS_HD void operator()(const Cell& cell, double value) const { to.store(cell, value); }
  bool operator==(const CopyCells&) const = default;
};

/// This is the same copy along one row, which a GPU shares out far better.
struct CopyRow : CopyCells {
  static constexpr int dimensions = 1;
};

}  // namespace graphsolve
