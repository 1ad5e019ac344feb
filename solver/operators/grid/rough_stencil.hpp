#pragma once

#include "solver/linalg/region_view.hpp"
#include "solver/linalg/weights.hpp"
#include "solver/operators/grid/stencil.hpp"

namespace graphsolve {

/// A `Rows` type for cells of any volume. Solid and fixed cells have the weight zero, and closed faces.
template <int D>
struct RoughStencil {
  static constexpr int dimensions = D;
  static constexpr int batch = 2;

  /// Its rows are integrated over their cells, and lack the uniform reaction.
  Stencil<StoredCoefficients<double>, D> integrated;
  BlockWeights weights;
  double reaction;
  RegionView regions;

  template <class U>
  GS_HD double product(const Cell& cell, const U& u) const {
    return per_volume(cell, integrated.product(cell, u), reaction * u(cell));
  }
  template <class U>
  GS_HD double magnitude(const Cell& cell, const U& u) const {
    return per_volume(cell, integrated.magnitude(cell, u), std::fabs(reaction * u(cell)));
  }
  /// An empty row counts as 1, so that there is something to divide its zero residual by.
  GS_HD double diagonal(const Cell& cell) const {
    const double value = per_volume(cell, integrated.diagonal(cell), reaction);
    return value != 0 ? value : 1;
  }
  GS_HD double rhs(const Cell& cell, double b) const {
    return weights.at(cell) != 0 ? regions.balanced(cell.index, b) : 0;
  }

  GS_HD double per_volume(const Cell& cell, double integral, double uniform_part) const {
    if (weights.are_ones) return integral + uniform_part;
    const double weight = weights.weights[cell.index];
    return weight != 0 ? integral / weight + uniform_part : 0;
  }
};

/// The coefficients of a rough grid's symmetric matrix, to be listed. An empty row gets a 1 on the diagonal.
struct ListedRoughCoefficients {
  using Scalar = double;
  StoredCoefficients<double> integrated;
  const double* weights;
  double reaction;
  /// The first diagonal entry of each of these is doubled. That makes the matrix regular, and a balanced b
  /// keeps one of its solutions.
  RegionView pinned;

  template <int D>
  GS_HD StencilRow<double, D> row(const Lattice& lattice, const Cell& cell) const {
    StencilRow<double, D> row = integrated.row<D>(lattice, cell);
    row.reaction += reaction * weights[cell.index];
    const double diagonal = row.couplings() + row.walls + row.reaction;
    const Region* region = pinned.region_of(cell.index);
    if (region != nullptr && region->first_entry == cell.index) row.walls += diagonal;
    if (row.couplings() == 0 && diagonal == 0) row.walls += 1;
    return row;
  }
};

}  // namespace graphsolve
