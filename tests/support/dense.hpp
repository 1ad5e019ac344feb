#pragma once

#include <vector>

#include "solver/linalg/sparse_matrix.hpp"

// Plain host arithmetic that shares nothing with the kernels: the tests' independent answers.
namespace graphsolve::testing {

using Vector = std::vector<double>;
using Dense = std::vector<Vector>;

SparseMatrix to_sparse(const Dense& a);
Dense to_dense(const SparseMatrix& a);

/// Gaussian elimination with partial pivoting.
Vector solve_dense(Dense a, Vector b);

/// ‖b − Ax‖ / ‖b‖ in extended precision.
double relative_residual(const SparseMatrix& a, const Vector& b, const Vector& x);

double max_difference(const Vector& a, const Vector& b);
Vector without_mean(Vector v);

/// Uniform in [−0.5, 0.5).
Vector random_vector(Count size, unsigned seed = 1);

/// Entry by entry, to 1e-10.
bool is_symmetric(const SparseMatrix& a);

}  // namespace graphsolve::testing
