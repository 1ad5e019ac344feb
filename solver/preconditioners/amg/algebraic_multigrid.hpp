#pragma once

#include "solver/krylov/preconditioner.hpp"
#include "solver/operators/csr/csr_operator.hpp"
#include "solver/preconditioners/amg/level_size.hpp"

namespace graphsolve {

/// Also the largest block size.
inline constexpr int most_near_null_vectors = 32;

/// One V-cycle of smoothed aggregation, built from a matrix alone. It is symmetric and definite if A is. Its z
/// is M⁻¹r times a power of two, which no Krylov method notices. A refresh keeps the aggregates.
class AlgebraicMultigrid : public MatrixPreconditioner {
 public:
  /// Builds the levels in the executor's memory; every executor builds the same. A's pattern must outlive them.
  /// Throws InputError for a zero on the diagonal, and for options that do not fit A.
  static std::unique_ptr<AlgebraicMultigrid> build(Executor& executor, const CsrOperator& a,
                                                   const AmgOptions& options, Precision precision);

  /// The finest first.
  virtual std::vector<LevelSize> sizes() const = 0;
  /// A level's stored entries.
  virtual std::vector<double> values(int level) const = 0;
};

}  // namespace graphsolve
