#pragma once

#include "solver/operators/grid/separation.hpp"

// Estimates of a separable operator's eigenvalues, within a small factor. Arrays of diffusion count as 1, and
// arrays of reaction as 0.
namespace graphsolve {

/// The smallest eigenvalue of an axis between two Dirichlet walls, or the second of a closed one, for a
/// diffusion of 1.
double gravest_eigenvalue(const Grid& grid, int axis);
double largest_eigenvalue(const Separation& separation);
/// The condition number leaves out a null space.
double condition_of(const Separation& separation);
/// Whether walls and reaction may hold the mean of x so weakly that the rounding of b would decide it.
bool may_be_nearly_singular(const Separation& separation);

}  // namespace graphsolve
