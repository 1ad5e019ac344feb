#pragma once

#include "solver/amr/composite_system.hpp"
#include "solver/preconditioners/multigrid/geometric_multigrid.hpp"

namespace graphsolve {

/// One V-cycle in FP64 over a forest's levels and on through the root grid's. It is symmetric and definite
/// in the volume-weighted inner product, so CG can use it.
class CompositeMultigrid final : public Preconditioner {
 public:
  /// Any preconditioner that takes a grid can serve on the root. By default it is geometric multigrid.
  explicit CompositeMultigrid(Executor& executor, std::unique_ptr<Preconditioner> root = nullptr);

  /// The sweeps' weights stay as planned: with stored coefficients they are safe for any values.
  void record_refresh(Recorder& rec, Verdict* verdict) const override { root_->record_refresh(rec, verdict); }
  Preconditioned record_fused(Recorder& rec, View<const double> r, double* rho) const override;
  /// The estimate is for the root grid, before the mesh has grown.
  static double bytes(const SystemShape& shape, const Options& /*options*/) {
    return vector_bytes(4, shape.rows) + GeometricMultigrid::bytes(shape, {.precision = Precision::full});
  }

 private:
  /// The plan is for a CompositeSystem's present mesh. The cycle's topology changes only with a new level.
  void make_plan(const Options& options) override;

  struct Level {
    LevelBlocks blocks;
    std::vector<double> weights;
  };
  struct Steps;

  CompositeRows rows_{};
  /// The finest level comes first.
  std::vector<Level> levels_;
  Buffer<double> b_, x_, temporary_;
  std::unique_ptr<Preconditioner> root_;
  Buffer<double> root_b_;
};

}  // namespace graphsolve
