#pragma once

#include "solver/operators/grid/stencil.hpp"

namespace graphsolve {

/// A patch is one thread's cells in one layer: some along x and, in 3D, two rows of them. Geometric multigrid's
/// patches are so wide. With one cell a thread, a leg is bound by its instructions, and in 3D is slower than
/// the shared kernels.
inline constexpr Index patch_width = 4;
constexpr Index patch_height(int dimensions) { return dimensions - 1; }
constexpr Index patch_cells(int dimensions, Index width = patch_width) {
  return width * patch_height(dimensions);
}

/// Whether the axis is periodic and odd, so that its first patch adjoins one that is a single cell thick.
inline bool has_seam(const Lattice& lattice, int axis) {
  return lattice.wraps(axis) && lattice.cells.at(axis) % 2 != 0;
}

/// How a level is cut into boxes. A thread block has a thread for each column of patches in a box and its halo,
/// and marches through the layers of the last axis.
struct Columns {
  /// The cut along x or y, counted in patches.
  struct Across {
    Index patches = 1;
    Index boxes = 1;
    Index box = 1;
    /// The halo covers two cells on each side, unless one box spans the axis.
    Index halo = 0;
    /// Between walls, the first and the last box own their outer halos. This is then the halo, and else zero.
    Index at_wall = 0;

    GS_HD Index threads() const { return box + 2 * halo; }
  };
  std::array<Across, 2> across;
  /// The count is even, so that a box holds whole parents.
  Index box_layers = 0;
  Index box_count = 0;

  GS_HD Index threads() const { return across[0].threads() * across[1].threads(); }
};

/// The cut depends on the level alone, so sums come out the same in every mode and on every card.
Columns plan_columns(const Lattice& lattice, int dimensions, Index threads, Index resident_blocks, Index width);

}  // namespace graphsolve
