#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/operators/grid/factors.hpp"
#include "solver/operators/grid/stencil.hpp"

// The rows of a stretched or cylindrical grid with constant coefficients, from a few short arrays.
namespace graphsolve {

/// Each has an entry for every cell along one axis. The conductances are per unit volume, walls included.
struct AxisTable {
  double* below;
  double* above;
  double* root_of_mass;
};

struct FactoredCoefficients {
  using Scalar = double;
  std::array<AxisTable, 3> axes;
  /// Along x, what the conductances along y are multiplied by. Null for 1.
  double* metric;
  double reaction;

  template <int D>
  GS_HD StencilRow<double, D> row(const Lattice& lattice, const Cell& cell) const {
    StencilRow<double, D> row{{}, {}, 0, reaction};
    GS_UNROLL
    for (int a = 0; a < D; ++a) fill(row, lattice, cell, a);
    return row;
  }
  /// Adds one axis to a row.
  template <int D>
  GS_HD void fill(StencilRow<double, D>& row, const Lattice& lattice, const Cell& cell, int a) const {
    double below = axes[a].below[cell.at[a]];
    double above = axes[a].above[cell.at[a]];
    if (D == 3 && a == 1 && metric != nullptr) {
      below *= metric[cell.at[0]];
      above *= metric[cell.at[0]];
    }
    row.set_faces(lattice, cell, a, below, above);
  }
};

template <int D>
struct FactoredWeights {
  static constexpr const std::uint8_t* busy = nullptr;
  /// Of the masses along each axis.
  std::array<const double*, 3> roots;

  GS_HD double in_product(const Cell& cell) const {
    const double root = roots[0][cell.at[0]] * roots[1][cell.at[1]] * (D == 3 ? roots[2][cell.at[2]] : 1);
    return root * root;
  }
};

/// A `Rows` type for row_kernels.hpp.
template <int D>
struct FactoredStencil : Stencil<FactoredCoefficients, D> {
  FactoredWeights<D> weights;
};

struct TabulateFactors {
  static constexpr const char* name = "conductances along an axis";
  Factors factors;
  int axis;
  AxisTable table;
  /// May be null.
  double* metric;

  GS_HD void operator()(const Cell& cell) const {
    const Index at = cell.index;
    const double mass = factors.mass(axis, at);
    table.root_of_mass[at] = std::sqrt(mass);
    table.below[at] = factors.diffusion[axis] * factors.link(axis, at) / mass;
    table.above[at] = factors.diffusion[axis] * factors.link(axis, at + 1) / mass;
    if (metric != nullptr) metric[at] = factors.metric(1, at);
  }
};

}  // namespace graphsolve
