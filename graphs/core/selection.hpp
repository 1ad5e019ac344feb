#pragma once

#include "graphs/core/extent.hpp"

namespace graphsolve {

/// The cells of its extent that a cell kernel runs over: all, a box, or a list. They keep the coordinates and
/// the index that they have in the extent.
struct Selection {
  enum class Kind { all, box, list };

  Kind kind = Kind::all;
  std::array<Index, 3> first{};
  Extent counts{};
  /// A list's indices are in the executor's memory.
  const Index* listed = nullptr;

  static Selection box(const std::array<Index, 3>& first, const Extent& counts) {
    return {Kind::box, first, counts};
  }
  static Selection list(const Index* indices, Count count) { return {Kind::list, {}, count, indices}; }

  GS_HD bool is_all() const { return kind == Kind::all; }
  Extent shape_in(const Extent& extent) const { return is_all() ? extent : counts; }

  /// The selection must be a box.
  GS_HD bool holds(Index at, int axis) const { return at >= first[axis] && at - first[axis] < counts[axis]; }

  Cell nth(Count n, const Extent& extent) const {
    const auto nx = static_cast<Index>(extent[0]);
    const auto ny = static_cast<Index>(extent[1]);
    if (kind != Kind::box) return cell_from_index(is_all() ? static_cast<Index>(n) : listed[n], nx, ny);
    Cell cell =
        cell_from_index(static_cast<Index>(n), static_cast<Index>(counts[0]), static_cast<Index>(counts[1]));
    for (int axis = 0; axis < 3; ++axis) cell.at[axis] += first[axis];
    cell.index = cell.at[0] + nx * (cell.at[1] + ny * cell.at[2]);
    return cell;
  }

  /// How many selected cells follow each other in a row, from this one on.
  Count run_from(const Cell& cell, const Extent& extent) const {
    return kind == Kind::list ? 1 : first[0] + shape_in(extent)[0] - cell.at[0];
  }
};

}  // namespace graphsolve
