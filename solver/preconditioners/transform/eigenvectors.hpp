#pragma once

#include "solver/preconditioners/transform/axis_operator.hpp"

namespace graphsolve {

/// An axis's modes, in the order of rising eigenvalues. They are orthonormal under its masses. A closed axis
/// begins with exactly the constant and the eigenvalue zero.
struct Modes {
  std::vector<double> eigenvalues;
  /// One after another.
  std::vector<double> vectors;
};

/// It takes a time of the order of the cube of the cells.
Modes find_modes(const AxisOperator& axis);

}  // namespace graphsolve
