#pragma once

#include "solver/linalg/sparse_matrix.hpp"

// Matrices on which the constant is not the slow mode, or on which the mesh misleads. Walls hold u = 0.
namespace graphsolve::bench {

/// Finite volumes in a duct of 10 × 2 × 2 with one outflow, stretched towards the four walls along it.
SparseMatrix duct(Index side);
/// Linear elements on distorted tetrahedra that are graded towards a corner.
SparseMatrix tetrahedra(Index side);
/// Bilinear elements, with diffusion 1000 times stronger along a line at this angle.
SparseMatrix rotated(Index side, double degrees);
/// Upwinded transport by a closed vortex in a cube, with a diffusion of 1e-4.
SparseMatrix vortex(Index side);

/// Elasticity on a box of so many bilinear or trilinear elements, clamped at x = 0.
SparseMatrix elastic_box(const std::vector<Index>& elements, double poisson_ratio);
/// Its nodes' x, then y, then z.
std::vector<double> elastic_box_coordinates(const std::vector<Index>& elements);

}  // namespace graphsolve::bench
