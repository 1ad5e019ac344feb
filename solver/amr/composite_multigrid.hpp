#pragma once

#include "solver/amr/composite_system.hpp"
#include "solver/preconditioners/multigrid/geometric_multigrid.hpp"

namespace graphsolve {

/// One V-cycle in FP64 over a forest's levels and on through the root grid's. It is symmetric and definite
/// in the volume-weighted inner product, so CG can use it.
class CompositeMultigrid final : public Preconditioner {
 public:
  explicit CompositeMultigrid(Executor& executor)
      : executor_(executor), root_(executor), root_rho_(executor, 1) {}

  /// For the system's present mesh and values. The cycle's topology changes only with a new level.
  void refresh(const CompositeSystem& system);

  AnyIntake intake() const override { return PassResidual{}; }
  Preconditioned apply_dot(Recorder& rec, View<double> r, double* rho) const override;

 private:
  struct Level {
    LevelBlocks blocks;
    std::vector<double> weights;
  };
  struct Steps;

  Executor& executor_;
  CompositeRows rows_{};
  /// The finest first.
  std::vector<Level> levels_;
  Buffer<double> b_, x_, temporary_;
  GeometricMultigrid root_;
  Buffer<double> root_b_, root_rho_;
};

}  // namespace graphsolve
