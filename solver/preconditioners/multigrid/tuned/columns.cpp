#include "solver/preconditioners/multigrid/tuned/columns.hpp"

#include <algorithm>

#include "graphs/core/ceil_div.hpp"

namespace graphsolve {
namespace {

Index halo_along(const Lattice& lattice, int axis) { return has_seam(lattice, axis) ? 2 : 1; }

/// Cuts an axis into as few boxes as so many threads allow. The threads must be more than both halos.
Columns::Across cut(const Lattice& lattice, int axis, Index patches, Index threads) {
  if (patches <= threads) return {patches, 1, patches};
  const Index halo = halo_along(lattice, axis);
  const Index at_wall = lattice.wraps(axis) ? 0 : halo;
  const Index inner = patches - 2 * at_wall;
  const Index boxes = ceil_div(inner, threads - 2 * halo);
  return {patches, boxes, ceil_div(inner, boxes), halo, at_wall};
}

Count box_count(const std::array<Columns::Across, 2>& across) {
  return Count{across[0].boxes} * across[1].boxes;
}

/// Of the cuts with the fewest boxes, it takes the one with the longest rows.
std::array<Columns::Across, 2> cut_layer(const Lattice& lattice, int dimensions, Index threads,
                                         Index cells_wide) {
  const Index along_x = ceil_div(lattice.cells[0], cells_wide);
  if (dimensions == 2) return {cut(lattice, 0, along_x, threads), {}};
  const Index along_y = ceil_div(lattice.cells[1], patch_height(3));
  const Index widest = threads / (2 + 2 * halo_along(lattice, 1));
  std::array<Columns::Across, 2> best;
  for (Index width = widest; width >= 8; width -= 2) {
    const Columns::Across x = cut(lattice, 0, along_x, width);
    const std::array both{x, cut(lattice, 1, along_y, threads / x.threads())};
    if (width == widest || box_count(both) < box_count(best)) best = both;
  }
  return best;
}

}  // namespace

Columns plan_columns(const Lattice& lattice, int dimensions, Index threads, Index resident_blocks,
                     Index width) {
  constexpr Index most_waves = 8;
  constexpr Index extra_steps = 4;
  const Index layers = lattice.cells.at(dimensions - 1);
  const std::array across = cut_layer(lattice, dimensions, threads, width);
  const auto per_layer = static_cast<Index>(box_count(across));

  // Each cut along the march repeats steps, but too few leave the last wave of blocks half empty.
  Columns best;
  Count fewest_steps = std::numeric_limits<Count>::max();
  for (Index waves = 1; waves <= most_waves; ++waves) {
    const Index box_layers =
        2 * ceil_div(ceil_div(layers, 2), std::max(1, waves * resident_blocks / per_layer));
    const Columns columns{across, box_layers, per_layer * ceil_div(layers, box_layers)};
    const Count steps = Count{ceil_div(columns.box_count, resident_blocks)} * (box_layers + extra_steps);
    if (steps < fewest_steps) best = columns;
    fewest_steps = std::min(fewest_steps, steps);
  }
  return best;
}

}  // namespace graphsolve
