#pragma once

#include "solver/linalg/share.hpp"
#include "solver/operators/grid/partition.hpp"

namespace graphsolve {

/// One rank's part of a grid's vectors: the cells of its placement.
struct GridShare : Share {
  /// Each of a cycle's sweeps but the first spoils one layer. So one exchange of r serves the finest level's
  /// whole cycle, and leaves z right in the layer that the operator reads.
  static constexpr Index ghost_layers = 4;
  /// A coarse level exchanges between its pairs of sweeps.
  static constexpr Index coarse_ghost_layers = 2;

  Partition partition;
  bool has_arrays;
  /// Each rank has one.
  std::vector<Placement> placements;
  /// These fill every ghost, of cells and of the faces along each axis. Only a share with arrays has routes for
  /// faces.
  Route all_ghosts;
  std::array<Route, 3> all_faces;

  GridShare(Network& ranks, Partition owners, int dimensions, bool with_arrays);

  const Placement& placement() const { return placements[partition.rank]; }

 private:
  /// Sets the interior, the rim and the ghosts.
  void list_borders(std::vector<Index> ghost_cells);
};

}  // namespace graphsolve
