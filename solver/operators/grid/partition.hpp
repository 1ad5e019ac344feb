#pragma once

#include <vector>

#include "graphs/ranks/route.hpp"
#include "solver/linalg/lattice.hpp"
#include "solver/linalg/numbering.hpp"

namespace graphsolve {

/// Cells of a whole grid, from `lower` up to but not including `upper`.
struct CellBox {
  std::array<Index, 3> lower{}, upper{};

  static CellBox all_of(const Extent& cells) { return {{}, Lattice(cells, {}).cells}; }

  Extent extent() const { return {upper[0] - lower[0], upper[1] - lower[1], upper[2] - lower[2]}; }
  bool is_empty() const { return lower[0] >= upper[0] || lower[1] >= upper[1] || lower[2] >= upper[2]; }
  CellBox overlap_with(const CellBox& other) const;
  bool operator==(const CellBox&) const = default;
};

/// The cells that a rank stores: its own box, with ghosts around it. Kernels take them for a small grid of its
/// own, and what they compute near its false walls is never used.
struct Placement {
  Lattice lattice;
  Spans spans{};

  /// Where a cell is stored, given its place in the whole grid or, with a period, beyond an end.
  std::array<Index, 3> local(const std::array<Index, 3>& at) const;
  /// Whether the last stored cell along an axis is the last of so many.
  bool ends_with(Count cells, int axis) const;
  /// The parents of these cells, in a grid that goes from `fine` to `coarse` cells by halving some axes.
  Placement parents(const Extent& fine, const Extent& coarse) const;
  /// The placement of the array of faces normal to an axis.
  Placement faces(int axis) const;
  bool operator==(const Placement&) const = default;
};

/// Which rank owns which cells of a grid or of a coarser level. Every rank knows all boxes, so it can plan its
/// messages without asking.
struct Partition {
  Extent cells;
  std::array<bool, 3> periodic{};
  std::vector<CellBox> boxes{};
  int rank = 0;
  /// A single rank sends its periodic halos to itself, which shows what they cost.
  bool echoes = false;

  /// It is collective, and throws InputError if the boxes leave the grid, overlap or leave a gap.
  static Partition agree(Communicator& ranks, const Extent& cells, const std::array<Count, 3>& first,
                         const Extent& counts);
  /// Splits a grid into boxes that are as near to cubes as the count allows.
  static Partition split(const Extent& cells, int ranks, int rank);

  const CellBox& own() const { return boxes[rank]; }
  /// A parent belongs to the rank of its first child.
  Partition coarser(const Extent& coarse) const;
  /// A face belongs to the cell above it, and a last one to the cell below.
  Partition faces(int axis) const;

  /// Each rank stores its box, grown to whole parents and by `ghosts` cells, which must be even.
  std::vector<Placement> placements(Index ghosts) const;
  /// Each rank stores the whole grid.
  std::vector<Placement> copies() const;
};

/// Fills all that the ranks store in `to`, from the owners' cells in `from`. In place, this rank has one array
/// for both.
RouteLists lists_between(const Partition& owners, const Placement& from, std::span<const Placement> to,
                         bool is_in_place = false);
inline RouteLists lists_of_ghosts(const Partition& owners, std::span<const Placement> stored) {
  return lists_between(owners, stored[owners.rank], stored, true);
}
/// Fills only the ghosts that share a face with an own cell.
RouteLists lists_of_neighbours(const Partition& owners, std::span<const Placement> stored);
/// Gives each rank the whole grid, in one gather.
RouteLists lists_to_gather(const Partition& owners, const Placement& from);
/// Fills `to` from a rank's own copy of the whole grid.
RouteLists lists_from_copy(const Extent& cells, const Placement& to);

/// Appends the index of each cell of a box of stored cells.
void list_cells(const Lattice& lattice, const std::array<Index, 3>& first, const Extent& counts,
                std::vector<Index>& indices);

template <class Change>
std::vector<Placement> each_of(std::span<const Placement> placements, const Change& change) {
  std::vector<Placement> changed(placements.size());
  std::ranges::transform(placements, changed.begin(), change);
  return changed;
}

}  // namespace graphsolve
