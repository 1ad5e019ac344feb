#pragma once

#include <cstdint>
#include <limits>

#include "solver/linalg/numbering.hpp"
#include "solver/preconditioners/split/finest_level.hpp"
#include "solver/preconditioners/split/node_box.hpp"

// The levels of split multigrid as graphs: (Ax)ᵢ = sinkᵢ·xᵢ + Σ linkᵢⱼ·(xᵢ − xⱼ). Both kinds have `sink(node)`,
// `box(node)`, `cell_of(node)` and `for_each_link(node, share, visit)`, which calls `visit(neighbour, value,
// seam)`.
namespace graphsolve {

/// One lane's part of a list: every `step`th entry, from the `first`.
struct LaneShare {
  int first = 0;
  int step = 1;
};

/// The lanes of a group that works on a coarse node. Each takes a share of its children, and a share of each
/// child's links.
struct FamilyLanes {
  int lanes;
  /// So many lanes share one child: 1, 2 or 4.
  int per_child;

  GS_HD LaneShare of_children(int lane) const { return {lane >> (per_child / 2), lanes >> (per_child / 2)}; }
  GS_HD LaneShare of_links(int lane) const { return {lane & (per_child - 1), per_child}; }
};

/// A node with no equation gets zero, and so keeps the value zero.
template <class T>
GS_HD T inverse_or_zero(T diagonal) {
  return diagonal >= std::numeric_limits<T>::min() ? 1 / diagonal : 0;
}

/// The finest level, while the next is built from it. Its nodes are cells.
template <class Scalar>
struct CellGraph {
  using T = Scalar;
  Lattice lattice;
  CompactCoefficients<T> coefficients;
  Spans spans;
  CellPacking packing;

  GS_HD static Index index_of(const Cell& cell) { return cell.index; }
  GS_HD static NodeBox box(Index /*node*/) { return {}; }
  GS_HD PackedCell cell_of(Index node) const {
    return packing.pack(spans.global(cell_from_index(node, lattice.cells[0], lattice.cells[1])));
  }
  GS_HD T sink(const Cell& cell) const { return coefficients.sink(cell); }
  /// Lanes do not share a cell's links.
  template <class Visit>
  GS_HD void for_each_link(const Cell& cell, LaneShare /*all*/, const Visit& visit) const {
    GS_UNROLL
    for (int side = 0; side < 6; ++side) {
      const int axis = side / 2;
      const bool upper = side % 2 != 0;
      const T value = coefficients.faces[axis] != nullptr ? coefficients.face(cell, axis, upper) : 0;
      const Cell next = upper ? lattice.above(cell, axis) : lattice.below(cell, axis);
      if (value > 0)
        visit(next.index, value,
              Seam::at_face(axis, spans.along[axis].global(upper ? next.at[axis] : cell.at[axis])));
    }
  }
};

/// A node's largest link to a sibling, which stands for the resistance inside their parent.
template <class T>
struct InnerLink {
  /// The link is negated if the parent is only this node thick along an axis that matters, as at the end of an
  /// odd one.
  T signed_value;

  GS_HD T beside_links() const { return std::fabs(signed_value); }
  /// A wall may lie along that axis, and has then come no further from the parent's centre.
  GS_HD T beside_sink() const { return std::max(signed_value, T{0}); }
};

/// The sizes of a coarse level. They live in device memory.
struct NodeCounts {
  /// So many nodes are in use.
  Index nodes;
  /// There was room to number so many. The last of them are dropped if their links do not fit.
  Index numbered;
  /// There was no room for all parts, so blocks were left whole.
  Flag is_crowded;
};

/// A coarse level.
template <class Scalar>
struct CoarseGraph {
  using T = Scalar;
  NodeCounts* counts;
  Index* offsets;
  Index* neighbours;
  Stored<T>* values;
  Seam* seams;
  T* sinks;
  T* inverse_diagonal;
  NodeBox* boxes;
  /// Launches are planned for so many nodes.
  Index likely_nodes;

  GS_HD Index nodes() const { return counts->nodes; }
  GS_HD static Index index_of(Index node) { return node; }
  GS_HD NodeBox box(Index node) const { return boxes[node]; }
  GS_HD PackedCell cell_of(Index node) const { return boxes[node].cell; }
  GS_HD T sink(Index node) const { return sinks[node]; }
  template <class Visit>
  GS_HD void for_each_link(Index node, LaneShare share, const Visit& visit) const {
    const Index end = offsets[node + 1];
    for (Index n = offsets[node] + share.first; n < end; n += share.step) {
      const auto value = static_cast<T>(values[n]);
      if (value > 0) visit(neighbours[n], value, seams[n]);
    }
  }

  /// One lane's share of a node's row, with the next of its links loaded.
  struct Row {
    static constexpr int most_loaded = 8;
    Index node, next, end, step;
    T sink;
    std::array<Index, most_loaded> others;
    std::array<Stored<T>, most_loaded> links;
  };

  GS_HD Row row_of(Index node, LaneShare share) const {
    const T sink = sinks[node];
    Row row{node, offsets[node] + share.first, offsets[node + 1], share.step, share.first == 0 ? sink : 0, {},
            {}};
    load_links(row);
    return row;
  }
  GS_HD void load_links(Row& row) const {
    GS_UNROLL
    for (int n = 0; n < GS_IN_FLIGHT(Row::most_loaded); ++n, row.next += row.step) {
      row.others[n] = row.next < row.end ? neighbours[row.next] : row.node;
      row.links[n] = row.next < row.end ? values[row.next] : Stored<T>{};
    }
  }

  /// That share of Ax, where x is a function of a node, and is `own` at this one.
  template <class V, class X>
  GS_HD V product(Row row, V own, const X& x) const {
    constexpr int batch = GS_IN_FLIGHT(Row::most_loaded);
    V sum = row.sink * own;
    GS_ROLLED
    while (true) {
      std::array<V, batch> there;
      GS_UNROLL
      for (int n = 0; n < batch; ++n) there[n] = x(row.others[n]);
      GS_UNROLL
      for (int n = 0; n < batch; ++n) sum = std::fma(V{static_cast<T>(row.links[n])}, own - there[n], sum);
      if (row.next >= row.end) return sum;
      load_links(row);
    }
  }
};

/// How a coarse level's nodes join into those of the next.
struct NodeFamilies {
  /// Each fine node has an entry. One that is not among the coarse nodes stands for no parent.
  Index* parents;
  /// Each coarse node's children, in rising order.
  Index* offsets;
  Index* children;

  GS_HD static bool is_among(Index parent, Index coarse_nodes) {
    return static_cast<std::uint32_t>(parent) < static_cast<std::uint32_t>(coarse_nodes);
  }
  GS_HD Index any_child(Index parent) const { return children[offsets[parent]]; }
  template <class Visit>
  GS_HD void for_each_child(Index parent, LaneShare share, const Visit& visit) const {
    const Index end = offsets[parent + 1];
    GS_ROLLED
    for (Index n = offsets[parent] + share.first; n < end; n += share.step) visit(children[n]);
  }
};

/// How the finest level's cells join into nodes, while the next level is built.
struct CellFamilies {
  Index* parents;
  Blocks blocks;
  /// The first cell of each coarse node's block.
  Index* corners;

  GS_HD Index any_child(Index parent) const { return corners[parent]; }
  template <class Visit>
  GS_HD void for_each_child(Index parent, LaneShare share, const Visit& visit) const {
    const Cell corner = cell_from_index(corners[parent], blocks.cells.cells[0], blocks.cells.cells[1]);
    const Cell block{{corner.at[0] >> 1, corner.at[1] >> 1, corner.at[2] >> 1}, 0};
    GS_ROLLED
    for (int n = share.first; n < block_cells; n += share.step) {
      const Cell cell = blocks.cell_of(block, n);
      if (blocks.is_inside(cell) && parents[cell.index] == parent) visit(cell);
    }
  }
};

}  // namespace graphsolve
