#pragma once

#include "graphs/core/accumulators.hpp"
#include "solver/operators/row_kernels.hpp"
#include "solver/preconditioners/multigrid/level.hpp"

// The four kernels of a V(2,2) cycle on one level, with piecewise-constant transfers.
namespace graphsolve {

template <class Op>
struct LevelKernel {
  using T = typename Op::T;
  static constexpr int dimensions = Op::dimensions;
  /// So many cells fit in a thread's registers.
  static constexpr int batch =
      std::is_same_v<decltype(Op::stencil.coefficients), ConstantCoefficients<float>> ? 4 : 2;
  Op op;

  GS_HD void begin() { op.begin(); }
};

/// Both sweeps from a zero guess. The first is pointwise, so the second recomputes it at each neighbour.
template <class Op>
struct SmoothFromZero : LevelKernel<Op> {
  using T = typename Op::T;
  static constexpr const char* name = "two sweeps from zero";
  const T* b;
  T* x;

  GS_HD T read(const Cell& cell) const {
    const auto first_sweep = [&](const Cell& at) {
      return this->op.step(at, this->op.weights[0]) * b[at.index];
    };
    return this->op.relaxed(cell, this->op.weights[1], b[cell.index], first_sweep);
  }
  GS_HD void operator()(const Cell& cell, T value) const { x[cell.index] = value; }
};

/// Runs over the coarse cells.
template <class Op>
struct RestrictResidual : LevelKernel<Op> {
  using T = typename Op::T;
  static constexpr const char* name = "residual, restrict";
  static constexpr int batch = 1;
  static constexpr int dimensions = Op::dimensions;
  Parentage parentage;
  std::array<ChildWeights<T>, 3> weights;
  const T* b;
  const T* x;
  T* coarse_b;

  GS_HD T read(const Cell& parent) const {
    bool is_regular = true;
    GS_UNROLL
    for (int a = 0; a < dimensions; ++a) {
      is_regular = is_regular && parentage.last_child(parent, a) == parentage.first_child(parent, a) + 1;
    }
    T sum = 0;
    if (is_regular) {
      // Unrolled, so that all loads are in flight together.
      GS_UNROLL
      for (int n = 0; n < 1 << dimensions; ++n) {
        const std::array<Index, 3> at{2 * parent.at[0] + (n & 1), 2 * parent.at[1] + ((n >> 1) & 1),
                                      2 * parent.at[2] + (n >> 2)};
        sum += share(parent, at, [n](int axis, bool upper) { return (((n >> axis) & 1) != 0) == upper; });
      }
    } else {
      parentage.for_each_child(parent, [&](const std::array<Index, 3>& at) {
        sum += share(parent, at, [&](int axis, bool upper) {
          return parentage.is_outer_child(at[axis], parent, axis, upper);
        });
      });
    }
    return sum;
  }
  GS_HD void operator()(const Cell& parent, T sum) const { coarse_b[parent.index] = sum; }

  template <class IsOuter>
  GS_HD T share(const Cell& parent, const std::array<Index, 3>& at, const IsOuter& is_outer) const {
    const auto& stencil = this->op.stencil;
    Cell child = stencil.lattice.cell_at(at);
    child.inner_axes = parent.inner_axes;
    return child_weight<dimensions>(weights, parentage.coarse, parent, is_outer) *
           outer_residual(stencil.row(child), b[child.index], x[child.index],
                          stencil.around(child, ValueAt<T>{x}), is_outer);
  }
};

template <class Op>
struct CorrectAndSweep : LevelKernel<Op> {
  using T = typename Op::T;
  static constexpr const char* name = "prolong, sweep";
  Parentage parentage;
  const T* b;
  const T* x;
  const T* coarse_x;
  T* result;

  GS_HD T read(const Cell& cell) const {
    const auto corrected = [&](const Cell& at) {
      return x[at.index] + coarse_x[parentage.parent_of<Op::dimensions>(at).index];
    };
    return this->op.relaxed(cell, this->op.weights[1], b[cell.index], corrected);
  }
  GS_HD void operator()(const Cell& cell, T value) const { result[cell.index] = value; }
};

template <class Op>
struct Sweep : LevelKernel<Op> {
  using T = typename Op::T;
  static constexpr const char* name = "sweep";
  const T* b;
  const T* x;
  T* result;

  struct Values {
    T b, x;
  };

  GS_HD Values read(const Cell& cell) const {
    return {b[cell.index], this->op.relaxed(cell, this->op.weights[0], b[cell.index], ValueAt<T>{x})};
  }
  GS_HD void operator()(const Cell& cell, const Values& values) const { result[cell.index] = values.x; }
};

/// The cycle's last kernel.
template <class Op>
struct SweepAndDot : Sweep<Op> {
  static constexpr const char* name = "sweep, r·z";
  using Accumulator = Sum;
  double* dot;

  GS_HD void operator()(const Cell& cell, const typename Sweep<Op>::Values& values, auto& sum) const {
    Sweep<Op>::operator()(cell, values);
    sum.add_product(values.b, values.x);
  }
  GS_HD void finish(const auto& sum) const { *dot = sum.value(); }
};

}  // namespace graphsolve
