#pragma once

#include <limits>

#include "solver/fields/patch.hpp"
#include "solver/study/io/picture/canvas.hpp"

namespace graphsolve {

struct Slice {
  /// The axes that point right and up, and the third.
  int right, up, normal;
  Canvas picture;
};

struct Slices {
  std::vector<Slice> planes;
  /// The ends of the colour map: the extremes of the finite values in these planes.
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
};

enum class Shown { values, levels };

/// Paints a 2D field, the three mid-planes of a 3D one, or a 1D one as a filled curve. The box's longest side
/// takes `pixels`. Each pixel shows the mean of the cells under it. Several patches get outlines, and
/// solid cells are grey.
Slices paint_slices(const Grid& root, const PatchField& field, int pixels, Shown shown = Shown::values);

/// The slices side by side, with captions and a colour bar.
Canvas annotate(const Grid& root, const Slices& slices, const std::string& remark);

inline double middle_of(const Grid& grid, int axis) {
  return grid.lower.at(axis) / 2 + grid.upper.at(axis) / 2;
}

}  // namespace graphsolve
