#pragma once

#include <vector>

#include "solver/grid/grid.hpp"

namespace graphsolve {

/// A box of equal cells within a mesh.
struct Patch {
  Grid grid;
  /// Halvings of the root grid.
  int level = 0;

  bool operator==(const Patch&) const = default;
};

/// A value for each cell of a mesh, on the host. A uniform grid is one patch.
struct PatchField {
  std::vector<Patch> patches;
  /// Patch after patch; x varies fastest.
  std::vector<double> values;
};

}  // namespace graphsolve
