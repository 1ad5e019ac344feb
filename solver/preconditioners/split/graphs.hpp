#pragma once

#include <cstdint>
#include <limits>

#include "solver/linalg/csr_view.hpp"
#include "solver/operators/grid/stencil.hpp"

// The levels of split multigrid as graphs: (Ax)ᵢ = sinkᵢ·xᵢ + Σ linkᵢⱼ·(xᵢ − xⱼ). Both kinds have `nodes()`,
// `sink(node)`, `box(node)` and `for_each_link(node, visit)`, which calls `visit(neighbour, value, seam)`.
namespace graphsolve {

/// Where a link crosses the finest grid: the axis, and how often 2 divides the position of the face. Halving an
/// axis again and again closes the seams of rank 0, 1, 2 and so on.
struct Seam {
  static constexpr int highest_rank = 31;
  std::uint8_t bits;

  GS_HD static Seam at_face(int axis, Index position) {
    int rank = position == 0 ? highest_rank : 0;
    for (; position != 0 && position % 2 == 0; position /= 2) ++rank;
    return {static_cast<std::uint8_t>(rank << 2 | axis)};
  }
  GS_HD int axis() const { return bits & 3; }
  GS_HD int rank() const { return bits >> 2; }
};

/// The box of finest cells that a node stands for.
struct NodeBox {
  /// Any cell in it.
  Index cell = 0;
  /// A byte for each axis: how often it has been halved. That differs from place to place, as the strong axes
  /// do.
  std::uint32_t depths = 0;

  GS_HD int depth(int axis) const { return static_cast<int>(depths >> (8 * axis) & 0xff); }
  GS_HD void deepen(int axis, int to) {
    if (to > depth(axis)) depths += static_cast<std::uint32_t>(to - depth(axis)) << (8 * axis);
  }
  /// Whether one more halving of either box closes the seam between them.
  GS_HD bool reaches(const NodeBox& other, Seam seam) const {
    return seam.rank() <= std::max(depth(seam.axis()), other.depth(seam.axis()));
  }
  /// Whether it makes them one box. A node that has joined a neighbour in another box has seams that are
  /// reached on both sides, and would otherwise chain box to box.
  GS_HD bool merges_with(const NodeBox& other, const std::array<Index, 3>& cells) const {
    const Cell own = cell_from_index(cell, cells[0], cells[1]);
    const Cell others = cell_from_index(other.cell, cells[0], cells[1]);
    bool is_one = true;
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int halvings = std::max(depth(axis), other.depth(axis)) + 1;
      is_one = is_one && Count{own.at[axis] ^ others.at[axis]} >> halvings == 0;
    }
    return is_one;
  }
};

/// Zero for a node with no equation, which then keeps the value zero.
template <class T>
GS_HD T inverse_or_zero(T diagonal) {
  return diagonal >= std::numeric_limits<T>::min() ? 1 / diagonal : 0;
}

/// The finest level, while the next is built from it.
template <class Scalar>
struct CellGraph {
  using T = Scalar;
  static constexpr bool is_finest = true;
  Lattice lattice;
  StoredCoefficients<T> coefficients;

  GS_HD Index nodes() const { return lattice.strides[2] * lattice.cells[2]; }
  GS_HD static NodeBox box(Index node) { return {node}; }
  GS_HD T sink(Index node) const {
    T sum = coefficients.cell_reaction != nullptr ? coefficients.cell_reaction[node] : 0;
    for_each_face(node, [&](const Cell& /*cell*/, int /*axis*/, bool /*upper*/, T value, bool is_wall) {
      if (is_wall) sum += value;
    });
    return sum;
  }
  template <class Visit>
  GS_HD void for_each_link(Index node, const Visit& visit) const {
    for_each_face(node, [&](const Cell& cell, int axis, bool upper, T value, bool is_wall) {
      if (is_wall || !(value > 0)) return;
      const Cell next = upper ? lattice.above(cell, axis) : lattice.below(cell, axis);
      visit(next.index, value, Seam::at_face(axis, upper ? next.at[axis] : cell.at[axis]));
    });
  }

 private:
  template <class Visit>
  GS_HD void for_each_face(Index node, const Visit& visit) const {
    const Cell cell = cell_from_index(node, lattice.cells[0], lattice.cells[1]);
    GS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (coefficients.faces[axis] == nullptr) continue;
      const T* face = coefficients.faces[axis] + lattice.lower_face(cell, axis);
      visit(cell, axis, false, face[0], Lattice::is_first(cell, axis) && !lattice.wraps(axis));
      visit(cell, axis, true, face[lattice.stride(axis)], lattice.is_last(cell, axis) && !lattice.wraps(axis));
    }
  }
};

/// The sizes of a coarse level. They live in device memory.
struct NodeCounts {
  /// Those in use.
  Index nodes;
  /// Those that there was room to number. The last of them are dropped if their links do not fit.
  Index numbered;
  /// There was no room for all parts, so blocks were left whole.
  Flag is_crowded;
};

/// A coarse level.
template <class Scalar>
struct CoarseGraph {
  using T = Scalar;
  static constexpr bool is_finest = false;
  NodeCounts* counts;
  Index* offsets;
  Index* neighbours;
  T* values;
  Seam* seams;
  T* sinks;
  T* inverse_diagonal;
  NodeBox* boxes;

  GS_HD Index nodes() const { return counts->nodes; }
  GS_HD NodeBox box(Index node) const { return boxes[node]; }
  GS_HD T sink(Index node) const { return sinks[node]; }
  template <class Visit>
  GS_HD void for_each_link(Index node, const Visit& visit) const {
    for (Index n = offsets[node]; n < offsets[node + 1]; ++n) {
      if (values[n] > 0) visit(neighbours[n], values[n], seams[n]);
    }
  }

  /// One entry of Ax, where x is a function of a node.
  template <class X>
  GS_HD T product(Index node, const X& x) const {
    const T own = x(node);
    T sum = sinks[node] * own;
    const Index end = offsets[node + 1];
    for (Index n = offsets[node]; n < end; ++n) sum = std::fma(values[n], own - x(neighbours[n]), sum);
    return sum;
  }
};

/// How a level's nodes join into those of the next.
struct Families {
  /// Of each fine node. One that is not among the coarse nodes stands for none.
  Index* parents;
  /// Each coarse node's children, in rising order.
  Index* offsets;
  Index* children;

  GS_HD static bool is_among(Index parent, Index coarse_nodes) {
    return static_cast<std::uint32_t>(parent) < static_cast<std::uint32_t>(coarse_nodes);
  }
};

}  // namespace graphsolve
