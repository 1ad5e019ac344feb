#pragma once

#include <cmath>

#include "solver/linalg/lattice.hpp"

// The 5- and 7-point stencils, in flux form: (Au)ᵢ = sinkᵢ·uᵢ + Σ couplingᵢⱼ·(uᵢ − uⱼ). Constants then cancel
// exactly, in any precision. A 1D grid is a 2D one with one row.
namespace graphsolve {

/// One row of A. A wall has no coupling; its conductance is part of `walls`.
template <class T, int D>
struct StencilRow {
  std::array<T, D> below, above;
  T walls;
  T reaction;

  /// Takes the conductances of a cell's two faces along an axis, of which either may be a wall.
  GS_HD void set_faces(const Lattice& lattice, const Cell& cell, int axis, T lower, T upper) {
    const bool wall_below = Lattice::is_first(cell, axis) && !lattice.wraps(axis);
    const bool wall_above = lattice.is_last(cell, axis) && !lattice.wraps(axis);
    below[axis] = wall_below ? 0 : lower;
    above[axis] = wall_above ? 0 : upper;
    if (wall_below) walls += lower;
    if (wall_above) walls += upper;
  }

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
  /// The same with the sizes of all terms.
  template <class Around>
  GS_HD T magnitude(T centre, const Around& around) const {
    T sum = std::fabs((couplings() + walls + reaction) * centre);
    GS_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      sum = std::fma(below[axis], std::fabs(around(axis, false)), sum);
      sum = std::fma(above[axis], std::fabs(around(axis, true)), sum);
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
    for (int a = 0; a < D; ++a) fill(row, lattice, cell, a);
    return row;
  }
  /// Adds one axis to a row.
  template <int D>
  GS_HD void fill(StencilRow<T, D>& row, const Lattice& lattice, const Cell& cell, int a) const {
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
      row.set_faces(lattice, cell, a, faces[a][face], faces[a][face + lattice.stride(a)]);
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
    return row(cell).magnitude(u(cell), around(cell, u));
  }

  GS_HD T diagonal(const Cell& cell) const {
    const StencilRow<T, D> here = row(cell);
    return here.couplings() + here.walls + here.reaction;
  }
};

}  // namespace graphsolve
