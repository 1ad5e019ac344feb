#pragma once

#include <algorithm>

#include "solver/operators/grid/coefficients.hpp"

namespace graphsolve {

/// The fields that can be refused, in the order in which they are. Those of axes and walls come in runs.
enum RoughField : Index {
  solid_field = 0,
  fixed_field = 1,
  fixed_value_field = 2,
  reaction_field = 3,
  first_diffusion_field = 4,
  first_face_field = first_diffusion_field + 3,
  first_wall_field = first_face_field + 3,
  first_wall_value_field = first_wall_field + 6,
  rough_field_count = first_wall_value_field + 6,
};

/// How messages name each RoughField. A null one is named as in GridMatrix.
using FieldNames = std::array<const char*, rough_field_count>;

/// All that defines a rough grid's matrix, besides where its cells are. Values that the matrix does not depend
/// on, such as those inside solids, are never read.
struct RoughCoefficients : GridCoefficients {
  /// With `has_faces` they stand in for `diffusion`. Each covers `Lattice::faces(axis)`.
  std::array<CellValues, 3> faces{};
  bool has_faces = false;
  /// A cell is solid, or else fixed, where these are positive.
  CellValues solid{}, fixed{};
  CellValues fixed_value{};
  /// These cover the layer of cells beside each wall. An array stands in for the number in `walls`.
  std::array<CellValues, 6> wall_a{}, wall_b{};

  GS_HD bool may_be_solid() const { return !solid.is_constant() || !(solid.constant <= 0); }
  GS_HD bool may_be_fixed() const { return !fixed.is_constant() || !(fixed.constant <= 0); }
  /// Whether it has anything that GridCoefficients cannot state.
  bool is_rough() const {
    const auto varies = [](const auto& sides) { return !std::ranges::all_of(sides, &CellValues::is_constant); };
    return has_faces || may_be_solid() || may_be_fixed() || varies(wall_a) || varies(wall_b);
  }
};

}  // namespace graphsolve
