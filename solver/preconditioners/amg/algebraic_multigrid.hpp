#pragma once

#include "solver/preconditioners/amg/level_size.hpp"
#include "solver/preconditioners/matrix_preconditioner.hpp"

namespace graphsolve {

class AlgebraicHierarchy;

/// One V-cycle, built from a matrix alone. It is symmetric and definite if A is. Every executor builds the same
/// levels. A refresh keeps their patterns, and the slow modes that were found.
class AlgebraicMultigrid final : public MatrixPreconditioner {
 public:
  /// Whether the recipe is fitted to the matrix. A grid's recipe never is.
  enum class Search { none, full };

  explicit AlgebraicMultigrid(Executor& executor, Search search = Search::full);
  ~AlgebraicMultigrid() override;

  void refresh() override;
  Gain gain() const override;
  std::string findings() const override { return findings_; }
  bool plan_for_columns() override;
  void record_for_columns(Recorder& rec, const PreconditionedColumns& columns) const override;
  /// The estimate is typical of meshes, since the levels are known only once built. It leaves out a refresh's
  /// scratch.
  static double bytes(const SystemShape& shape, const Options& options) {
    return listed_bytes(shape) +
           (options.precision == Precision::mixed ? 2 : 3) * csr_bytes(shape.rows, shape.nonzeros);
  }

  /// The finest level comes first.
  std::vector<LevelSize> sizes() const;
  /// A level's stored entries.
  std::vector<double> values(int level) const;

 private:
  void make_plan(const Options& options) override;
  void record_values(Recorder& rec, Verdict* verdict) const override;
  float* narrow_input() const override;
  Preconditioned record_solve(Recorder& rec, View<const double> r, double* rho) const override;

  Search search_;
  std::unique_ptr<AlgebraicHierarchy> hierarchy_;
  std::string findings_;
};

}  // namespace graphsolve
