#pragma once

#include "graphs/core/buffer.hpp"
#include "solver/preconditioners/direct/scaled_matrix.hpp"

namespace graphsolve {

/// A pivoted LU factorisation from a library. A singular matrix gets that of a regular one within rounding.
class Factorisation {
 public:
  virtual ~Factorisation() = default;

  virtual void record_factorise(Recorder& rec, const ScaledMatrix& matrix) const = 0;
  virtual void record_solve(Recorder& rec, View<const double> b, View<double> x) const = 0;
};

/// The CPU takes Eigen's sparse LU.
std::unique_ptr<Factorisation> make_sparse_factorisation();

/// The cost of a Cholesky factor of A + Aᵀ. LU takes a few times as much.
struct SparseCost {
  double entries = 0;
  double operations = 0;
};
/// The pattern must be on the host. Counting stops above `most_operations`.
SparseCost estimate_sparse_cost(const PatternView& a, double most_operations);

/// A GPU takes cuSOLVER's dense LU. Throws MachineError if that cannot be loaded.
std::unique_ptr<Factorisation> make_dense_factorisation(Executor& executor, Index rows);
bool can_load_dense_factorisation();
inline double dense_factorisation_bytes(Count rows) {
  return 2.0 * sizeof(double) * static_cast<double>(rows) * static_cast<double>(rows);
}

}  // namespace graphsolve
