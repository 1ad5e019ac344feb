#pragma once

#include <algorithm>

#include "solver/operators/grid/stencil.hpp"
#include "solver/operators/row_kernels.hpp"

namespace graphsolve {

/// As a type that is no template over its sums, it has no reproducible twin to compile.
struct MarchingSums : ResidualSums<Sum> {};

/// FreshResidual for a GPU, for stencils whose conductances along an axis depend on the place along that axis
/// alone. Each thread takes a column of cells along the last axis. It finds the column's conductances across
/// that axis once, and keeps its own values of x in registers. It is not for ranks that share a grid.
template <class Rows>
struct MarchingResidual {
  static constexpr const char* name = FreshResidual<Rows>::name;
  static constexpr int dimensions = Rows::dimensions;
  static constexpr int march = dimensions - 1;
  /// The loads of so many cells are in flight at once.
  static constexpr Index together = 4;
  using Accumulator = MarchingSums;
  Rows rows;
  ResidualArguments arguments;
  /// Long columns save work, and short ones keep a small grid's threads many.
  Index height = together * static_cast<Index>(std::clamp<Count>(arguments.x.size >> 19, 1, 8));

  Extent columns() const {
    Extent extent = rows.lattice.extent();
    extent.counts[march] = (extent[march] - 1) / height + 1;
    return extent;
  }

  struct Loaded {
    double b, next;
    std::array<std::array<double, 2>, march> beside;
  };

  GS_HD void operator()(const Cell& column, auto& norms) const {
    const Lattice& lattice = rows.lattice;
    std::array<Index, 3> at = column.at;
    at[march] *= height;
    const Cell first = lattice.cell_at(at);
    const Index count = std::min(height, lattice.cells[march] - at[march]);
    const double b_mean = arguments.b_mean != nullptr ? *arguments.b_mean : 0;
    const double* x = arguments.x.data;

    StencilRow<double, dimensions> across{{}, {}, 0, rows.coefficients.reaction};
    std::array<std::array<Index, 2>, march> steps;
    double root_across = 1;
    GS_UNROLL
    for (int axis = 0; axis < march; ++axis) {
      rows.coefficients.fill(across, lattice, first, axis);
      steps[axis] = {lattice.below(first, axis).index - first.index,
                     lattice.above(first, axis).index - first.index};
      root_across *= root_of_mass(first, axis);
    }
    const auto cell_at = [&](Index n) { return lattice.moved(first, march, std::min(n, count - 1)); };
    double before = x[lattice.below(first, march).index];
    double centre = x[first.index];

    GS_ROLLED
    for (Index done = 0; done < count; done += together) {
      std::array<Loaded, together> loaded;
      GS_UNROLL
      for (Index n = 0; n < together; ++n) loaded[n] = load(cell_at(done + n), steps);
      GS_UNROLL
      for (Index n = 0; n < together; ++n) {
        if (done + n >= count) break;
        const Cell cell = cell_at(done + n);
        StencilRow<double, dimensions> row = across;
        rows.coefficients.fill(row, lattice, cell, march);
        const std::array along{before, loaded[n].next};
        const auto around = [&](int axis, bool upper) {
          return (axis == march ? along : loaded[n].beside[std::min(axis, march - 1)])[upper ? 1 : 0];
        };
        const double b = loaded[n].b - b_mean;
        const double r = arguments.r[cell.index] = b - row.times(centre, around);
        const double root = root_across * root_of_mass(cell, march);
        norms.add(root, root * root, {r, r}, b, row.magnitude(centre, around));
        before = centre;
        centre = loaded[n].next;
      }
    }
  }
  GS_HD void finish(const auto& norms) const { *arguments.norms = norms.value(); }

  GS_HD Loaded load(const Cell& cell, const std::array<std::array<Index, 2>, march>& steps) const {
    Loaded values{arguments.b.whole()[cell.index], arguments.x[rows.lattice.above(cell, march).index], {}};
    GS_UNROLL
    for (int axis = 0; axis < march; ++axis)
      values.beside[axis] = {arguments.x[cell.index + steps[axis][0]],
                             arguments.x[cell.index + steps[axis][1]]};
    return values;
  }
  GS_HD double root_of_mass([[maybe_unused]] const Cell& cell, [[maybe_unused]] int axis) const {
    if constexpr (HasWeights<Rows>) {
      return rows.weights.roots[axis][cell.at[axis]];
    } else {
      return 1;
    }
  }
};

template <class Rows>
concept CanMarch = requires(Rows rows, StencilRow<double, Rows::dimensions> row) {
  rows.coefficients.fill(row, rows.lattice, Cell{}, 0);
};

}  // namespace graphsolve

/// The kernel's loads take more than the usual 64 registers.
#define GS_DEVICE_MARCHING_RESIDUAL(...)                                           \
  template <>                                                                      \
  inline constexpr int detail::resident_blocks<MarchingResidual<__VA_ARGS__>> = 2; \
  GS_DEVICE_KERNEL(MarchingResidual<__VA_ARGS__>)
