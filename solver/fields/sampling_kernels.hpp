#pragma once

#include "graphs/core/kernel.hpp"
#include "solver/fields/formula_code.hpp"
#include "solver/linalg/lattice.hpp"
#include "solver/operators/grid/coefficients.hpp"
#include "solver/operators/grid/geometry.hpp"

namespace graphsolve {

// These run over a box of a grid, which begins at the cell `first`.

/// A box's cell, with its coordinates in the whole grid.
GS_HD Cell shifted(const Cell& cell, const std::array<Index, 3>& first) {
  return {{cell.at[0] + first[0], cell.at[1] + first[1], cell.at[2] + first[2]}, cell.index};
}

struct SampleFormula : StoresTotal<FirstFound> {
  static constexpr const char* name = "sample a formula";
  static constexpr int dimensions = 3;
  Grid grid;
  FormulaCode formula;
  double t;
  bool must_be_positive;
  View<double> values;
  std::array<Index, 3> first;

  GS_HD void operator()(const Cell& cell, FirstFound& refused) const {
    const double value = values[cell.index] = formula(grid.centre(shifted(cell, first), t));
    if (!is_allowed(value, must_be_positive)) refused.merge({cell.index, value});
  }
};

/// Samples at true positions: those of cells, or of faces normal to `face_axis`.
struct SampleOnGeometry {
  static constexpr const char* name = "sample a formula";
  static constexpr int dimensions = 3;
  Geometry geometry;
  int face_axis;
  std::array<Index, 3> first;
  FormulaCode formula;
  double t;
  View<double> values;

  GS_HD void operator()(const Cell& cell) const {
    values[cell.index] = formula(geometry.point(shifted(cell, first), t, face_axis));
  }
};

/// Adds one wall's boundary values to b. Its extent is the layer of cells beside the wall.
struct AddWallTerm : StoresTotal<FirstFound> {
  static constexpr const char* name = "add boundary values";
  static constexpr int dimensions = 3;
  Grid grid;
  Lattice lattice;
  Side side;
  Wall wall;
  CellValues diffusion;
  FormulaCode formula;
  /// If set, these values take the formula's place.
  const double* values;
  double t;
  View<double> b;
  std::array<Index, 3> first;

  GS_HD Cell cell_beside(Cell in_layer) const {
    if (side.upper) in_layer.at[side.axis] = lattice.cells[side.axis] - 1;
    return lattice.cell_at(in_layer.at);
  }
  GS_HD SpaceTime face_centre(const Cell& cell) const {
    SpaceTime point = grid.centre(shifted(cell, first), t);
    point[side.axis] = side.upper ? grid.upper[side.axis] : grid.lower[side.axis];
    return point;
  }
  GS_HD void operator()(const Cell& in_layer, FirstFound& refused) const {
    const Cell cell = cell_beside(in_layer);
    const double value = values != nullptr ? values[in_layer.index] : formula(face_centre(cell));
    if (!std::isfinite(value)) refused.merge({cell.index, value});
    b[cell.index] += wall.weight(diffusion(cell), grid.spacing(side.axis)) * value;
  }
};

}  // namespace graphsolve
