#pragma once

#include "tests/api/singular_cases.hpp"
#include "tests/support/embedding.hpp"
#include "tests/support/matrices.hpp"

namespace graphsolve::testing {

/// A solver for a matrix whose values lie where `enqueue_update` can read them.
class RefreshedSolver {
 public:
  RefreshedSolver(SparseMatrix a, const Options& options)
      : a_(std::move(a)),
        values_(options.device, a_.values),
        solver_(CsrArrays{a_.rows, a_.offsets, a_.columns, values_}, options) {}

  Solver* operator->() { return &solver_; }
  const Vector& x() const { return x_; }

  /// From zero and without a fallback, and it must converge. Returns the iterations.
  Count iterations() {
    const Vector b = random_vector(a_.rows);
    const std::string choice = solver_.choice();
    x_.assign(b.size(), 0);
    const SolveResult result = solver_.solve(b, x_);
    EXPECT_EQ(name_of(result.status), "converged") << solver_.explain(result);
    EXPECT_EQ(solver_.choice(), choice);
    EXPECT_LE(relative_residual(a_, b, x_), 1.01 * solver_.options().rtol);
    return result.iterations;
  }

  /// The same after a refresh from values in the same pattern.
  Count iterations_with(const Vector& values) {
    values_.upload(a_.values = values);
    solver_.enqueue_update();
    return iterations();
  }

 private:
  SparseMatrix a_;
  Array values_;
  Solver solver_;
  Vector x_;
};

inline Vector times(double factor, Vector values) {
  for (double& value : values) value *= factor;
  return values;
}

/// diag(rows)·A·diag(columns)
inline SparseMatrix scaled(SparseMatrix a, const Vector& rows, const Vector& columns) {
  for (Index row = 0; row < a.rows; ++row) {
    for (Index n = a.offsets[row]; n < a.offsets[row + 1]; ++n)
      a.values[n] *= rows[row] * columns[a.columns[n]];
  }
  return a;
}

/// Spread over so many powers of ten.
inline Vector random_scales(Count size, double decades, unsigned seed) {
  Vector scales = random_vector(size, seed);
  for (double& scale : scales) scale = std::pow(10.0, decades * scale);
  return scales;
}

}  // namespace graphsolve::testing
