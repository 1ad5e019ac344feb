#include "solver/operators/grid/grid_share.hpp"

namespace graphsolve {

GridShare::GridShare(Network& ranks, Partition owners, int dimensions, bool with_arrays)
    : Share{&ranks, owners.cells.cells()},
      partition(std::move(owners)),
      has_arrays(with_arrays),
      placements(partition.placements(ghost_layers)) {
  Executor& executor = ranks.executor();
  const Lattice& lattice = placement().lattice;
  extent = lattice.extent();
  own = Selection::box(placement().local(partition.own().lower), partition.own().extent());
  numbering = {nullptr,
               {lattice.cells[0], lattice.cells[1]},
               {static_cast<Index>(partition.cells[0]), static_cast<Index>(partition.cells[1])},
               placement().spans};
  // Every method has two work vectors, and all but Jacobi's a third, which split multigrid's first level needs.
  scratch = Scratch(executor, has_arrays ? 3 : 2, extent.cells() * Count{sizeof(double)});
  // The larger route comes first, so that the halo fits into its mailbox.
  all_ghosts = Route(executor, lists_of_ghosts(partition, placements));
  RouteLists neighbours = lists_of_neighbours(partition, placements);
  halo = Route(executor, neighbours);
  list_borders(std::move(neighbours.targets));
  for (int axis = 0; has_arrays && axis < dimensions; ++axis) {
    const auto faces = [axis](const Placement& cells) { return cells.faces(axis); };
    all_faces.at(axis) = Route(executor, lists_of_ghosts(partition.faces(axis), each_of(placements, faces)));
  }
}

void GridShare::list_borders(std::vector<Index> ghost_cells) {
  const Lattice& lattice = placement().lattice;
  std::vector<Index> cells;
  interior = own;
  // From the slowest axis on, so that most of the rim lies in whole rows.
  for (int side = 5; side >= 0; --side) {
    const int axis = side / 2;
    const bool upper = side % 2 != 0;
    const bool is_at_end =
        upper ? own.first[axis] + own.counts[axis] == lattice.cells[axis] : own.first[axis] == 0;
    const bool has_ghosts = !is_at_end || (lattice.wraps(axis) && own.counts[axis] < lattice.cells[axis]);
    if (!has_ghosts || interior.counts[axis] == 0) continue;
    Selection layer = interior;
    layer.counts.counts[axis] = 1;
    if (upper) layer.first[axis] += static_cast<Index>(interior.counts[axis]) - 1;
    list_cells(lattice, layer.first, layer.counts, cells);
    interior.first[axis] += upper ? 0 : 1;
    --interior.counts.counts[axis];
  }
  // In order, the end of a row and the start of the next share a trip to memory.
  std::ranges::sort(cells);
  std::ranges::sort(ghost_cells);
  const Count rim_size = std::ssize(cells);
  std::ranges::unique_copy(ghost_cells, std::back_inserter(cells));
  listed = Buffer<Index>(network->executor(), cells);
  rim = Selection::list(listed.data(), rim_size);
  ghosts = Selection::list(listed.data() + rim_size, listed.size() - rim_size);
}

}  // namespace graphsolve
