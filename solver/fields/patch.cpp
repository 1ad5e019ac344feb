#include "solver/fields/patch.hpp"

#include <algorithm>
#include <cmath>

namespace graphsolve {
namespace {

/// Calls `visit(patch, root_index)` for every cell, in the order of a PatchField's values.
template <class Visit>
void for_each_cell(const Grid& root, const std::vector<Patch>& patches, const Visit& visit) {
  for (const Patch& patch : patches) {
    for (Count index = 0; index < patch.grid.cells.cells(); ++index) {
      const Cell cell = patch.grid.cell(index);
      const auto at = [&](int axis) { return (patch.first.at(axis) + cell.at.at(axis)) >> patch.level; };
      visit(patch, at(0) + root.cells[0] * (at(1) + root.cells[1] * at(2)));
    }
  }
}

}  // namespace

std::vector<double> root_means(const Grid& root, const std::vector<Patch>& patches,
                               std::span<const double> values) {
  std::vector<double> means(root.cells.cells());
  auto value = values.begin();
  for_each_cell(root, patches, [&](const Patch& patch, Count index) {
    means[index] += std::ldexp(*value++, -root.dimensions * patch.level);
  });
  return means;
}

std::vector<std::uint8_t> finest_levels(const Grid& root, const std::vector<Patch>& patches) {
  std::vector<std::uint8_t> levels(root.cells.cells());
  if (is_uniform(patches)) return levels;
  for_each_cell(root, patches, [&](const Patch& patch, Count index) {
    levels[index] = std::max(levels[index], static_cast<std::uint8_t>(patch.level));
  });
  return levels;
}

}  // namespace graphsolve
