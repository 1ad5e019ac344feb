#pragma once

#include "solver/linalg/csr_view.hpp"
#include "solver/operators/direction.hpp"
#include "solver/preconditioners/multigrid/level.hpp"
#include "solver/preconditioners/split/short_float.hpp"

namespace graphsolve {

/// The finest level's rows. All arrays have one layout, with rows of even length and at least one more place
/// than cells along each axis. Walls count among the sinks, so their faces are zero, as all spare places are.
template <class T>
struct CompactCoefficients {
  using Scalar = T;
  std::array<Index, 3> strides;
  /// Each cell's lower faces. Null for z in two dimensions.
  std::array<Stored<T>*, 3> faces;
  Stored<T>* sinks;

  GS_HD Index stride(int axis) const { return axis == 0 ? 1 : strides[axis]; }
  GS_HD Index place_of(const Cell& cell) const {
    return cell.at[0] + cell.at[1] * strides[1] + cell.at[2] * strides[2];
  }
  GS_HD T face(const Cell& cell, int axis, bool upper) const {
    return static_cast<T>(faces[axis][place_of(cell) + (upper ? stride(axis) : 0)]);
  }
  GS_HD T sink(const Cell& cell) const { return static_cast<T>(sinks[place_of(cell)]); }

  template <int D>
  GS_HD StencilRow<T, D> row(const Lattice& /*lattice*/, const Cell& cell) const {
    // Adding −0 is exact, so the compiler drops the addition.
    StencilRow<T, D> row{{}, {}, sink(cell), -T{0}};
    GS_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      row.below[axis] = face(cell, axis, false);
      row.above[axis] = face(cell, axis, true);
    }
    return row;
  }
};

template <class T>
struct InverseDiagonal<CompactCoefficients<T>> {
  CompactCoefficients<T> layout;
  Stored<T>* values;

  template <int D>
  GS_HD T at(const Lattice& /*lattice*/, const Cell& cell) const {
    return static_cast<T>(values[layout.place_of(cell)]);
  }
};

template <class T, int D>
using FinestOperator = LevelOperator<CompactCoefficients<T>, D>;

/// A cell's number within its block has a bit for each axis, x lowest.
inline constexpr int block_cells = 8;

/// The part of its block that each cell belongs to. Parts are numbered from zero.
struct BlockParts {
  /// The part of a cell that has no parent, or lies outside the grid.
  static constexpr std::uint32_t none = 0xf;
  /// Each cell has four bits.
  std::uint32_t labels;

  GS_HD std::uint32_t of(int n) const { return labels >> (4 * n) & none; }
};

/// One block's coarse nodes, which follow each other.
struct BlockNodes {
  Index first;
  BlockParts parts;

  /// `nowhere` if it is not among so many nodes.
  GS_HD Index parent_of(int n, Index nodes) const {
    const Index parent = first + static_cast<Index>(parts.of(n));
    return parts.of(n) != BlockParts::none && parent < nodes ? parent : nowhere;
  }

  /// Gives each of the nodes the sum of its cells' values.
  template <class T, std::size_t Cells>
  GS_HD void restrict_to(T* coarse, Index nodes, const std::array<T, Cells>& values) const {
    GS_ROLLED
    for (std::uint32_t part = 0; first + static_cast<Index>(part) < nodes; ++part) {
      T sum = 0;
      bool has_cells = false;
      GS_UNROLL
      for (std::size_t n = 0; n < Cells; ++n) {
        if (parts.of(static_cast<int>(n)) != part) continue;
        sum += values[n];
        has_cells = true;
      }
      if (!has_cells) return;
      coarse[first + static_cast<Index>(part)] = sum;
    }
  }
};

/// The finest level, cut into blocks of 2 × 2 × 2. Along an odd axis the last ones are thinner.
struct Blocks {
  Lattice cells;
  Lattice lattice;
  Index* firsts;
  BlockParts* parts;

  GS_HD BlockNodes nodes_of(Index block) const { return {firsts[block], parts[block]}; }
  GS_HD Index around(const Cell& cell) const {
    return lattice.cell_at({cell.at[0] >> 1, cell.at[1] >> 1, cell.at[2] >> 1}).index;
  }
  GS_HD static int number_of(const Cell& cell) {
    return (cell.at[0] & 1) | (cell.at[1] & 1) << 1 | (cell.at[2] & 1) << 2;
  }
  GS_HD Cell cell_of(const Cell& block, int n) const {
    return cells.cell_at(
        {2 * block.at[0] + (n & 1), 2 * block.at[1] + (n >> 1 & 1), 2 * block.at[2] + (n >> 2)});
  }
  GS_HD bool is_inside(const Cell& cell) const {
    return cell.at[0] < cells.cells[0] && cell.at[1] < cells.cells[1] && cell.at[2] < cells.cells[2];
  }
};

/// The products of z with this residual and with the last.
template <class S>
struct CycleProducts {
  S now, last;

  GS_HD void merge(const CycleProducts& other) {
    now.merge(other.now);
    last.merge(other.last);
  }
};

/// Where a cycle leaves its products.
template <class T>
struct CycleOutcome {
  /// The last cycle's b.
  T* last_b;
  double* rho;
  /// Only CG has a recurrence.
  Recurrence* recurrence;

  GS_HD void report(const auto& products) const {
    *rho = products.now.value();
    if (recurrence != nullptr) recurrence->stay_conjugate(products.last.value());
  }
};

}  // namespace graphsolve
