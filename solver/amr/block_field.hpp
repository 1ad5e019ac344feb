#pragma once

#include "solver/amr/blocks.hpp"
#include "solver/fields/formula_code.hpp"

namespace graphsolve {

GS_HD_CALLED double evaluate(FormulaCode formula, SpaceTime point) { return formula(point); }

/// A field as a kernel evaluates it: a formula, a value per root cell, or one number.
struct BlockField {
  FormulaCode formula{};
  const double* root_values = nullptr;
  double constant = 0;
  /// A bit is set for each of x, y, z and t that the formula reads.
  int variables = 0;

  GS_HD bool is_formula() const { return formula.instructions != nullptr; }

  /// `point` is in that cell, or on its edge.
  GS_HD double operator()(const BlockMesh& mesh, Index cell, const SpaceTime& point) const {
    if (is_formula()) return evaluate(formula, point);
    return root_values != nullptr ? root_values[mesh.root_index(cell)] : constant;
  }
};

}  // namespace graphsolve
