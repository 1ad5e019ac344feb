#pragma once

#include <concepts>

#include "graphs/core/extent.hpp"

namespace graphsolve {

/// A contiguous array in an executor's memory, not owned.
template <class T>
struct View {
  T* data = nullptr;
  Count size = 0;

  GS_HD T& operator[](Index i) const { return data[i]; }

  /// Adds const, as a pointer does.
  template <std::same_as<const T> U>
  GS_HD operator View<U>() const {
    return {data, size};
  }
  bool operator==(const View&) const = default;
};

/// An array of up to three dimensions with any strides, such as the inside of one with ghost cells.
template <class T>
struct StridedView {
  T* data = nullptr;
  std::array<Count, 3> strides{};

  static StridedView dense(T* data, const Extent& extent) {
    return {data, {1, extent[0], extent[0] * extent[1]}};
  }
  GS_HD T& operator[](const Cell& cell) const {
    return data[cell.at[0] * strides[0] + cell.at[1] * strides[1] + cell.at[2] * strides[2]];
  }

  template <std::same_as<const T> U>
  operator StridedView<U>() const {
    return {data, strides};
  }
  bool operator==(const StridedView&) const = default;
};

}  // namespace graphsolve
