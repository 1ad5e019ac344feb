#pragma once

#include "solver/preconditioners/amg/level_size.hpp"
#include "solver/preconditioners/matrix_preconditioner.hpp"

namespace graphsolve {

/// Also the largest block size.
inline constexpr int most_near_null_vectors = 32;

class AlgebraicHierarchy;

/// One V-cycle of smoothed aggregation, built from a matrix alone. It is symmetric and definite if A is. Every
/// executor builds the same levels. A refresh keeps the aggregates.
class AlgebraicMultigrid final : public MatrixPreconditioner {
 public:
  explicit AlgebraicMultigrid(Executor& executor);
  ~AlgebraicMultigrid() override;

  void refresh() override;
  Gain gain() const override;
  /// Typical of meshes, since the levels are known only once built. It leaves out a refresh's scratch.
  static double bytes(const SystemShape& shape, const Options& options) {
    return listed_bytes(shape) +
           (options.precision == Precision::mixed ? 2 : 3) * csr_bytes(shape.rows, shape.nonzeros);
  }

  /// The finest first.
  std::vector<LevelSize> sizes() const;
  /// A level's stored entries.
  std::vector<double> values(int level) const;

 private:
  void make_plan(const Options& options) override;
  void record_values(Recorder& rec, Verdict* verdict) const override;
  float* narrow_input() const override;
  Preconditioned record_solve(Recorder& rec, View<const double> r, double* rho) const override;

  std::unique_ptr<AlgebraicHierarchy> hierarchy_;
};

}  // namespace graphsolve
