#pragma once

#include "solver/preconditioners/transform/axis_operator.hpp"

namespace graphsolve {

/// An axis's modes, in the order of rising eigenvalues. They are orthonormal under its masses. A closed axis
/// begins with exactly the constant and the eigenvalue zero.
struct Modes {
  std::vector<double> eigenvalues;
  /// The vectors lie one after another.
  std::vector<double> vectors;
};

/// The time grows with the cube of the cells.
Modes find_modes(const AxisOperator& axis);

}  // namespace graphsolve
