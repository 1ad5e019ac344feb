#pragma once

#include <span>
#include <vector>

#include "solver/operators/grid/stretching.hpp"

namespace graphsolve {

/// A box of equal cells within a mesh.
struct Patch {
  Grid grid;
  /// How often the root grid's cells have been halved.
  int level = 0;
  /// Its first cell, among all that its level would have.
  std::array<Count, 3> first{};

  bool operator==(const Patch&) const = default;
};

/// A value for each cell of a mesh, on the host. A uniform grid is one patch.
struct PatchField {
  std::vector<Patch> patches;
  /// The values lie patch after patch, and x varies fastest.
  std::vector<double> values;
  /// These two are only for a mesh of one patch. `solid` is empty, or as long as `values`.
  Stretching stretching{};
  std::vector<bool> solid{};
};

inline bool is_uniform(const std::vector<Patch>& patches) { return patches.size() == 1; }

/// The mean over each cell of the root grid.
std::vector<double> root_means(const Grid& root, const std::vector<Patch>& patches,
                               std::span<const double> values);
/// The finest level in each cell of the root grid.
std::vector<std::uint8_t> finest_levels(const Grid& root, const std::vector<Patch>& patches);

}  // namespace graphsolve
