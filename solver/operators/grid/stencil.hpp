#pragma once

#include <cmath>

#include "graphs/core/extent.hpp"

// The 5- and 7-point stencils, in flux form: (Au)ᵢ = sinkᵢ·uᵢ + Σ couplingᵢⱼ·(uᵢ − uⱼ). Constants then cancel
// exactly, in any precision. A 1D grid is a 2D one with one row.
namespace graphsolve {

/// Which cells are neighbours. Every read of a neighbour's value goes through here.
struct Lattice {
  std::array<Index, 3> cells{1, 1, 1};
  std::array<Index, 3> strides{1, 1, 1};
  /// The cell before the first: the last on a periodic axis, else the first itself.
  std::array<Index, 3> wrap{};

  Lattice() = default;
  Lattice(const Extent& extent, const std::array<bool, 3>& periodic) {
    for (int axis = 0; axis < 3; ++axis) {
      cells[axis] = static_cast<Index>(extent[axis]);
      strides[axis] = axis == 0 ? 1 : strides[axis - 1] * cells[axis - 1];
      wrap[axis] = periodic[axis] ? cells[axis] - 1 : 0;
    }
  }

  GS_HD Extent extent() const { return {cells[0], cells[1], cells[2]}; }
  GS_HD bool wraps(int axis) const { return wrap[axis] != 0; }
  GS_HD static bool is_first(const Cell& cell, int axis) { return !cell.is_inner(axis) && cell.at[axis] == 0; }
  GS_HD bool is_last(const Cell& cell, int axis) const {
    return cell.may_be_last(axis) && cell.at[axis] == cells[axis] - 1;
  }

  GS_HD Cell cell_at(const std::array<Index, 3>& at) const {
    return {at, at[0] + at[1] * strides[1] + at[2] * strides[2]};
  }
  GS_HD Cell below(const Cell& cell, int axis) const {
    return moved(cell, axis, is_first(cell, axis) ? wrap[axis] : -1);
  }
  GS_HD Cell above(const Cell& cell, int axis) const {
    return moved(cell, axis, is_last(cell, axis) ? -wrap[axis] : 1);
  }

  GS_HD Index stride(int axis) const { return axis == 0 ? 1 : strides[axis]; }
  GS_HD Cell moved(Cell cell, int axis, Index steps) const {
    cell.at[axis] += steps;
    cell.index += steps * stride(axis);
    cell.near_inner_axes = cell.inner_axes & (1U << axis);
    cell.inner_axes &= ~(1U << axis);
    return cell;
  }

  /// The faces normal to an axis form an array with one more entry along it.
  GS_HD Extent faces(int axis) const {
    return {cells[0] + (axis == 0 ? 1 : 0), cells[1] + (axis == 1 ? 1 : 0), cells[2] + (axis == 2 ? 1 : 0)};
  }
  /// Where a cell's lower face is in that array. Its upper face is `stride(axis)` further on.
  GS_HD Index lower_face(const Cell& cell, int axis) const {
    if (axis == 0) return cell.index + cell.at[1] + cell.at[2] * cells[1];
    return axis == 1 ? cell.index + cell.at[2] * cells[0] : cell.index;
  }
};

/// One row of A. A wall has no coupling; its conductance is part of `walls`.
template <class T, int D>
struct StencilRow {
  std::array<T, D> below, above;
  T walls;
  T reaction;

  GS_HD T couplings() const {
    T sum = 0;
    GS_UNROLL
    for (int axis = 0; axis < D; ++axis) sum += below[axis] + above[axis];
    return sum;
  }

  /// `around(axis, upper)` gives the values beside the centre.
  template <class Around>
  GS_HD T times(T centre, const Around& around) const {
    T sum = (walls + reaction) * centre;
    GS_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      sum = std::fma(below[axis], centre - around(axis, false), sum);
      sum = std::fma(above[axis], centre - around(axis, true), sum);
    }
    return sum;
  }
};

/// Couplings from a few numbers per axis. The last cell may differ, as it does on a coarsened odd grid.
template <class T>
struct ConstantCoefficients {
  using Scalar = T;
  struct Axis {
    T inner{};
    T first_below{}, last_below{};
    T second_last_above{}, last_above{};
    T first_wall{}, last_wall{};
  };
  std::array<Axis, 3> axes{};
  T reaction{};

  template <int D>
  GS_HD StencilRow<T, D> row(const Lattice& lattice, const Cell& cell) const {
    StencilRow<T, D> row{{}, {}, 0, reaction};
    GS_UNROLL
    for (int a = 0; a < D; ++a) {
      const Axis& axis = axes[a];
      const bool first = Lattice::is_first(cell, a);
      const bool last = lattice.is_last(cell, a);
      const bool second_last = !cell.is_inner(a) && cell.at[a] == lattice.cells[a] - 2;
      row.below[a] = row.above[a] = axis.inner;
      if (last) row.below[a] = axis.last_below;
      if (first) row.below[a] = axis.first_below;
      if (second_last) row.above[a] = axis.second_last_above;
      if (last) row.above[a] = axis.last_above;
      if (first) row.walls += axis.first_wall;
      if (last) row.walls += axis.last_wall;
    }
    return row;
  }
};

/// One conductance per face. The outermost faces are walls, or twice the same face on a periodic axis.
template <class T>
struct StoredCoefficients {
  using Scalar = T;
  /// Null for an axis that the grid does not have.
  std::array<const T*, 3> faces{};
  /// Added to `reaction`; may be null.
  const T* cell_reaction = nullptr;
  T reaction{};

  GS_HD T reaction_at(const Cell& cell) const {
    return cell_reaction != nullptr ? reaction + cell_reaction[cell.index] : reaction;
  }

  template <int D>
  GS_HD StencilRow<T, D> row(const Lattice& lattice, const Cell& cell) const {
    StencilRow<T, D> row{{}, {}, 0, reaction_at(cell)};
    GS_UNROLL
    for (int a = 0; a < D; ++a) {
      if (D == 2 && a == 1 && faces[a] == nullptr) continue;
      const Index face = lattice.lower_face(cell, a);
      const T below = faces[a][face];
      const T above = faces[a][face + lattice.stride(a)];
      const bool wall_below = Lattice::is_first(cell, a) && !lattice.wraps(a);
      const bool wall_above = lattice.is_last(cell, a) && !lattice.wraps(a);
      row.below[a] = wall_below ? 0 : below;
      row.above[a] = wall_above ? 0 : above;
      if (wall_below) row.walls += below;
      if (wall_above) row.walls += above;
    }
    return row;
  }
};

/// A `Rows` type for row_kernels.hpp.
template <class Coefficients, int D>
struct Stencil {
  using T = typename Coefficients::Scalar;
  static constexpr int dimensions = D;
  static constexpr int batch = 2;

  Lattice lattice;
  Coefficients coefficients;

  GS_HD StencilRow<T, D> row(const Cell& cell) const { return coefficients.template row<D>(lattice, cell); }

  /// Calls `visit(coupling, neighbour)` for each face. At a wall the coupling is zero.
  template <class Visit>
  GS_HD void for_each_neighbour(const StencilRow<T, D>& row, const Cell& cell, const Visit& visit) const {
    GS_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      visit(row.below[axis], lattice.below(cell, axis));
      visit(row.above[axis], lattice.above(cell, axis));
    }
  }

  /// A function of a cell, as `StencilRow::times` wants it.
  template <class U>
  GS_HD auto around(const Cell& cell, const U& u) const {
    return [&](int axis, bool upper) -> T {
      return u(upper ? lattice.above(cell, axis) : lattice.below(cell, axis));
    };
  }

  template <class U>
  GS_HD T product(const Cell& cell, const U& u) const {
    return row(cell).times(u(cell), around(cell, u));
  }

  template <class U>
  GS_HD T magnitude(const Cell& cell, const U& u) const {
    T sum = std::fabs(diagonal(cell) * u(cell));
    for_each_neighbour(row(cell), cell, [&](T coupling, const Cell& next) {
      sum = std::fma(coupling, std::fabs(u(next)), sum);
    });
    return sum;
  }

  GS_HD T diagonal(const Cell& cell) const {
    const StencilRow<T, D> here = row(cell);
    return here.couplings() + here.walls + here.reaction;
  }
};

}  // namespace graphsolve
