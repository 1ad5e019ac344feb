#pragma once

#include <algorithm>
#include <array>

#include "graphs/core/view.hpp"

namespace graphsolve {

/// Which cells are neighbours. Every read of a neighbour's value goes through here.
struct Lattice {
  std::array<Index, 3> cells{1, 1, 1};
  std::array<Index, 3> strides{1, 1, 1};
  /// The cell before the first: the last on a periodic axis, else the first itself.
  std::array<Index, 3> wrap{};

  Lattice() = default;
  Lattice(const Extent& extent, const std::array<bool, 3>& periodic) {
    for (int axis = 0; axis < 3; ++axis) {
      cells[axis] = static_cast<Index>(extent[axis]);
      strides[axis] = axis == 0 ? 1 : strides[axis - 1] * cells[axis - 1];
      wrap[axis] = periodic[axis] ? cells[axis] - 1 : 0;
    }
  }

  bool operator==(const Lattice&) const = default;

  GS_HD Extent extent() const { return {cells[0], cells[1], cells[2]}; }
  GS_HD bool wraps(int axis) const { return wrap[axis] != 0; }
  GS_HD static bool is_first(const Cell& cell, int axis) { return !cell.is_inner(axis) && cell.at[axis] == 0; }
  GS_HD bool is_last(const Cell& cell, int axis) const {
    return cell.may_be_last(axis) && cell.at[axis] == cells[axis] - 1;
  }

  GS_HD Cell cell_at(const std::array<Index, 3>& at) const {
    return {at, at[0] + at[1] * strides[1] + at[2] * strides[2]};
  }
  /// The part of a dense array over these cells that begins at `first`.
  template <class T>
  StridedView<T> box_from(T* array, const std::array<Index, 3>& first) const {
    return StridedView<T>::dense(array + cell_at(first).index, extent());
  }
  GS_HD Cell below(const Cell& cell, int axis) const {
    return moved(cell, axis, is_first(cell, axis) ? wrap[axis] : -1);
  }
  GS_HD Cell above(const Cell& cell, int axis) const {
    return moved(cell, axis, is_last(cell, axis) ? -wrap[axis] : 1);
  }

  /// The place that stands for `at`, which may lie beyond an end, among `count` places along an axis.
  GS_HD Index inside(Index at, Index count, int axis) const {
    if (wraps(axis)) at += (at < 0 ? count : 0) - (at >= count ? count : 0);
    return std::max(0, std::min(at, count - 1));
  }
  GS_HD Index stride(int axis) const { return axis == 0 ? 1 : strides[axis]; }
  GS_HD Cell moved(Cell cell, int axis, Index steps) const {
    cell.at[axis] += steps;
    cell.index += steps * stride(axis);
    cell.near_inner_axes = cell.inner_axes & (1U << axis);
    cell.inner_axes &= ~(1U << axis);
    return cell;
  }

  /// The faces normal to an axis form an array with one more entry along it.
  GS_HD Extent faces(int axis) const {
    return {cells[0] + (axis == 0 ? 1 : 0), cells[1] + (axis == 1 ? 1 : 0), cells[2] + (axis == 2 ? 1 : 0)};
  }
  /// Where a cell's lower face is in that array. Its upper face is `stride(axis)` further on.
  GS_HD Index lower_face(const Cell& cell, int axis) const {
    if (axis == 0) return cell.index + cell.at[1] + cell.at[2] * cells[1];
    return axis == 1 ? cell.index + cell.at[2] * cells[0] : cell.index;
  }
};

}  // namespace graphsolve
