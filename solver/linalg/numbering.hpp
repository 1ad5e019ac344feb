#pragma once

#include "graphs/core/extent.hpp"

namespace graphsolve {

/// Where a rank's cells along one axis are in the whole grid. They follow each other, but for one *cut*: a rank
/// at an end of a periodic axis keeps the whole axis without its middle. So it has the seam where the grid has
/// it.
struct Span {
  Index first = 0;
  /// The first cell after the cut, and how many cells are left out before it.
  Index cut_at = std::numeric_limits<Index>::max();
  Index cut = 0;
  /// Unless it is zero, the span runs beyond both ends of a periodic axis of so many cells.
  Index period = 0;

  GS_HD Index global(Index at) const {
    const Index place = first + at + (at >= cut_at ? cut : 0);
    return place + (place < 0 ? period : 0) - (place >= period ? period : 0);
  }
  bool operator==(const Span&) const = default;
};

struct Spans {
  std::array<Span, 3> along{};

  /// Only the cell's coordinates change, and not its index.
  GS_HD Cell global(Cell cell) const {
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) cell.at[axis] = along[axis].global(cell.at[axis]);
    return cell;
  }
  bool operator==(const Spans&) const = default;
};

/// The number that each entry of a rank's vectors has in the whole system. By default it is its own.
struct Numbering {
  /// A matrix lists the numbers.
  const Count* numbers = nullptr;
  /// A grid computes them, from the rank's cells along x and y and the whole grid's.
  std::array<Index, 2> cells{}, all_cells{};
  Spans spans{};

  GS_HD Count operator()(Index entry) const {
    if (numbers != nullptr) return numbers[entry];
    if (cells[0] == 0) return entry;
    const auto at = spans.global(cell_from_index(entry, cells[0], cells[1])).at;
    return at[0] + all_cells[0] * (at[1] + Count{all_cells[1]} * at[2]);
  }
};

}  // namespace graphsolve
