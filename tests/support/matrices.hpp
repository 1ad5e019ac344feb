#pragma once

#include <functional>

#include "tests/support/dense.hpp"

// Matrices of the kinds that simulation codes produce, assembled on the host.
namespace graphsolve::testing {

using Entries = std::vector<MatrixEntry>;

SparseMatrix square(Count rows, const Entries& entries);
Entries entries_of(const SparseMatrix& a);

/// Adds a conductance between two rows.
void connect(Entries& entries, Index i, Index j, double weight);

/// Diffusion on a lattice of `side` points an axis. `wall` ties the outer points to zero.
SparseMatrix laplacian(
    int dimensions, Index side, double wall = 1,
    const std::function<double(Index point, int axis)>& weight = [](Index, int) { return 1.0; });

/// Upwinded transport round the centre of a square, with diffusion.
SparseMatrix swirl(Index side, double cell_peclet);

/// Rows and columns in the same random order.
SparseMatrix shuffled_matrix(const SparseMatrix& a);

/// A braced square truss with two unknowns a node, held along one edge, and its three rigid-body modes.
SparseMatrix truss(Index side);
Vector rigid_body_modes(Index side);

/// Flow between the cells of a square, one of which has no pressure. The velocities come first. Their block is
/// `viscosity` times a Laplacian plus `drag`.
SparseMatrix staggered_flow(Index side, double viscosity, double drag);

SparseMatrix random_sparse(Index rows, Index columns, int entries_per_row, unsigned seed);

Dense product(const Dense& a, const Dense& b);

}  // namespace graphsolve::testing
