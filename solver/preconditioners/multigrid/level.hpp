#pragma once

#include <algorithm>

#include "solver/operators/grid/stencil.hpp"

namespace graphsolve {

/// How a level's cells join into those of the next.
struct Parentage {
  std::array<Index, 3> fine_cells;
  Lattice coarse;
  /// The shift is 1 on a halved axis, and else 0.
  std::array<Index, 3> shift;

  GS_HD Index first_child(const Cell& parent, int axis) const { return parent.at[axis] << shift[axis]; }
  GS_HD Index last_child(const Cell& parent, int axis) const {
    return coarse.is_last(parent, axis) ? fine_cells[axis] - 1 : first_child(parent, axis) + shift[axis];
  }

  GS_HD bool is_outer_child(Index at, const Cell& parent, int axis, bool upper) const {
    return at == (upper ? last_child(parent, axis) : first_child(parent, axis));
  }

  template <int D>
  GS_HD Cell parent_of(const Cell& child) const {
    Cell parent{};
    GS_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      parent.at[axis] = child.at[axis] >> shift[axis];
      if (child.may_be_last(axis)) parent.at[axis] = std::min(parent.at[axis], coarse.cells[axis] - 1);
      parent.index += parent.at[axis] * coarse.stride(axis);
    }
    return parent;
  }

  /// Calls `visit` with the coordinates of each child.
  template <class Visit>
  GS_HD void for_each_child(const Cell& parent, const Visit& visit) const {
    for (Index k = first_child(parent, 2); k <= last_child(parent, 2); ++k) {
      for (Index j = first_child(parent, 1); j <= last_child(parent, 1); ++j) {
        for (Index i = first_child(parent, 0); i <= last_child(parent, 0); ++i) visit(std::array{i, j, k});
      }
    }
  }
};

/// A child's share in its parent's right-hand side, along one axis. With constant coefficients equations are
/// per unit volume and these are volume fractions; with stored ones equations are summed, and these are 1.
template <class T>
struct ChildWeights {
  T inner = 1;
  T in_last_parent = 1;
  T last_child = 1;
};

/// A child's share over all axes. `is_outer(axis, upper)` says whether the child lies at that side of its
/// parent.
template <int D, class T, class IsOuter>
GS_HD T child_weight(const std::array<ChildWeights<T>, 3>& weights, const Lattice& coarse, const Cell& parent,
                     const IsOuter& is_outer) {
  T weight = 1;
  GS_UNROLL
  for (int a = 0; a < D; ++a) {
    const T at_end = is_outer(a, true) ? weights[a].last_child : weights[a].in_last_parent;
    weight *= coarse.is_last(parent, a) ? at_end : weights[a].inner;
  }
  return weight;
}

/// A child's residual, less the fluxes between siblings, which cancel in their parent's sum.
template <class T, int D, class Around, class IsOuter>
GS_HD T outer_residual(const StencilRow<T, D>& row, T b, T x, const Around& around, const IsOuter& is_outer) {
  T residual = std::fma(-(row.walls + row.reaction), x, b);
  GS_UNROLL
  for (int a = 0; a < D; ++a) {
    if (is_outer(a, false)) residual = std::fma(row.below[a], around(a, false) - x, residual);
    if (is_outer(a, true)) residual = std::fma(row.above[a], around(a, true) - x, residual);
  }
  return residual;
}

/// x + step·(b − Ax) at one cell.
template <class T, int D, class Around>
GS_HD T jacobi_update(const StencilRow<T, D>& row, T step, T b, T x, const Around& around) {
  return std::fma(step, b - row.times(x, around), x);
}

/// The inverse of the diagonal that the smoother divides by.
template <class Coefficients>
struct InverseDiagonal;

/// Only the last cell along an axis has another width, so there are eight values.
template <class T>
struct InverseDiagonal<ConstantCoefficients<T>> {
  /// Bit a of the position is set for a cell that is last along axis a.
  std::array<T, 8> values;

  template <int D>
  GS_HD T at(const Lattice& lattice, const Cell& cell) const {
    const bool x = lattice.is_last(cell, 0);
    const bool y = lattice.is_last(cell, 1);
    // Selections, because a computed index would move the kernel's arguments out of registers.
    const auto along_x = [&](T inner, T last) { return x ? last : inner; };
    const auto along_y = [&](T inner, T last) { return y ? last : inner; };
    const T inner = along_y(along_x(values[0], values[1]), along_x(values[2], values[3]));
    const T last = along_y(along_x(values[4], values[5]), along_x(values[6], values[7]));
    return D == 3 && lattice.is_last(cell, 2) ? last : inner;
  }
};

template <class T>
struct InverseDiagonal<StoredCoefficients<T>> {
  const T* values;

  template <int D>
  GS_HD T at(const Lattice& /*lattice*/, const Cell& cell) const {
    return values[cell.index];
  }
};

/// What a level with stored coefficients takes from their values, besides its arrays. It lives in device
/// memory.
template <class T>
struct LevelScalars {
  std::array<T, 2> weights;
  /// All cells share this part of the reaction.
  T reaction;
  T least_diagonal;
  /// All levels' equations are multiplied by this power of two.
  double scale;
};

/// A level's equations and its Jacobi smoother.
template <class Coefficients, int D>
struct LevelOperator {
  using T = typename Coefficients::Scalar;
  static constexpr int dimensions = D;

  Stencil<Coefficients, D> stencil;
  InverseDiagonal<Coefficients> inverse_diagonal;
  /// The two sweeps on the way down take these. On the coarsest level the first solves the one equation.
  std::array<T, 2> weights;
  /// Only stored coefficients have these.
  const LevelScalars<T>* scalars;

  GS_HD void begin() {
    if constexpr (std::is_same_v<Coefficients, StoredCoefficients<T>>) {
      weights = scalars->weights;
      stencil.coefficients.reaction = scalars->reaction;
    }
  }

  GS_HD T step(const Cell& cell, T weight) const {
    return weight * inverse_diagonal.template at<D>(stencil.lattice, cell);
  }

  /// x + weight·D⁻¹(b − Ax) at one cell, where x is a function of a cell.
  template <class X>
  GS_HD T relaxed(const Cell& cell, T weight, T b, const X& x) const {
    return jacobi_update(stencil.row(cell), step(cell, weight), b, x(cell), stencil.around(cell, x));
  }
};

/// Calls `use` with the operator as `begin` leaves it. Constant coefficients need no copy for that, and so stay
/// among a kernel's arguments.
template <class Coefficients, int D, class Use>
GS_HD void with_scalars(const LevelOperator<Coefficients, D>& op, const Use& use) {
  if constexpr (std::is_same_v<Coefficients, StoredCoefficients<typename Coefficients::Scalar>>) {
    LevelOperator<Coefficients, D> loaded = op;
    loaded.begin();
    use(loaded);
  } else {
    use(op);
  }
}

template <class T>
struct LevelVectors {
  T* b;
  T* x;
  T* temporary;
};

template <class Operator>
struct Level {
  using T = typename Operator::T;

  Operator op;
  Parentage parentage;
  std::array<ChildWeights<T>, 3> child_weights;
  /// Where its three vectors start in their storage.
  Count offset;
  Count padded_cells;

  GS_HD Extent extent() const { return op.stencil.lattice.extent(); }
  GS_HD LevelVectors<T> vectors_in(T* storage) const {
    return {storage + offset, storage + offset + padded_cells, storage + offset + 2 * padded_cells};
  }
};

}  // namespace graphsolve
