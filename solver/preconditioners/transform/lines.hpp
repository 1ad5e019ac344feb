#pragma once

#include <algorithm>

#include "graphs/core/ceil_div.hpp"
#include "graphs/core/extent.hpp"
#include "graphs/core/view.hpp"

namespace graphsolve {

/// A grid's cells, as the lines that run along one axis.
struct Lines {
  Index length = 1;
  Index count = 1;
  /// Two cells of a line are so far apart, and so many lines lie side by side.
  Index stride = 1;

  static Lines along(const Extent& cells, int axis) {
    Count stride = 1;
    for (int before = 0; before < axis; ++before) stride *= cells[before];
    return {static_cast<Index>(cells[axis]), static_cast<Index>(cells.cells() / cells[axis]),
            static_cast<Index>(stride)};
  }

  /// A line beyond the last stands for the last, so that it can be read.
  GS_HD Index start(Index line) const {
    line = std::min(line, count - 1);
    return line + line / stride * stride * (length - 1);
  }

  bool operator==(const Lines&) const = default;
};

}  // namespace graphsolve
