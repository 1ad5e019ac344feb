#pragma once

#include "graphs/core/accumulators.hpp"
#include "graphs/core/kernel.hpp"
#include "solver/operators/grid/coefficients.hpp"
#include "solver/operators/grid/stencil.hpp"

namespace graphsolve {

struct SampleFormula : StoresTotal<FirstFound> {
  static constexpr const char* name = "sample a formula";
  static constexpr int dimensions = 3;
  Grid grid;
  FormulaCode formula;
  double t;
  bool must_be_positive;
  View<double> values;

  GS_HD void operator()(const Cell& cell, FirstFound& refused) const {
    const double value = values[cell.index] = formula(grid.centre(cell, t));
    if (!is_allowed(value, must_be_positive)) refused.merge({cell.index, value});
  }
};

struct CheckValues : StoresTotal<FirstFound> {
  static constexpr const char* name = "check values";
  static constexpr int dimensions = 3;
  CellValues values;
  bool must_be_positive;

  GS_HD void operator()(const Cell& cell, FirstFound& refused) const {
    if (!is_allowed(values(cell), must_be_positive)) refused.merge({cell.index, values(cell)});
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
  double t;
  View<double> b;
  /// Over the layer; used if there is no formula.
  CellValues values{};

  GS_HD Cell cell_beside(Cell in_layer) const {
    if (side.upper) in_layer.at[side.axis] = lattice.cells[side.axis] - 1;
    return lattice.cell_at(in_layer.at);
  }
  GS_HD SpaceTime face_centre(const Cell& cell) const {
    SpaceTime point = grid.centre(cell, t);
    point[side.axis] = side.upper ? grid.upper[side.axis] : grid.lower[side.axis];
    return point;
  }
  GS_HD void operator()(const Cell& in_layer, FirstFound& refused) const {
    const Cell cell = cell_beside(in_layer);
    const double value = formula.length != 0 ? formula(face_centre(cell)) : values(in_layer);
    if (!std::isfinite(value)) refused.merge({cell.index, value});
    b[cell.index] += wall.weight(diffusion(cell), grid.spacing(side.axis)) * value;
  }
};

/// The conductance of every face normal to one axis, per unit volume. Its extent is `lattice.faces(Axis)`.
template <int Axis>
struct MeasureFaces {
  static constexpr const char* name = "face conductances";
  static constexpr int dimensions = 3;
  Lattice lattice;
  CellValues diffusion;
  /// Replaces `diffusion` unless it is null.
  const double* face_diffusion;
  double h;
  bool periodic;
  std::array<Wall, 2> walls;
  View<double> faces;

  GS_HD void operator()(const Cell& face) const {
    const Index last = lattice.cells[Axis] - 1;
    const Index at = face.at[Axis];
    const auto diffusion_at = [&](Index position) {
      Cell cell = face;
      cell.at[Axis] = position;
      return face_diffusion != nullptr ? face_diffusion[face.index] : diffusion(cell);
    };
    const double below = diffusion_at(at == 0 ? last : at - 1);
    const double above = diffusion_at(at > last ? 0 : at);
    // The harmonic mean, in a form whose product cannot overflow.
    double conductance = 2 * below * (above / (below + above)) / (h * h);
    if (periodic) {
      if (last == 0) conductance = 0;
    } else if (at == 0) {
      conductance = walls[0].conductance(above, h);
    } else if (at > last) {
      conductance = walls[1].conductance(below, h);
    }
    faces[face.index] = conductance;
  }
};

/// Copies a field into a dense array, and finds its largest magnitude.
struct GatherField : StoresTotal<Maximum> {
  static constexpr const char* name = "gather a field";
  static constexpr int dimensions = 3;
  CellValues field;
  View<double> values;

  GS_HD void operator()(const Cell& cell, Maximum& largest) const {
    values[cell.index] = field(cell);
    largest.add(std::fabs(values[cell.index]));
  }
};

}  // namespace graphsolve
