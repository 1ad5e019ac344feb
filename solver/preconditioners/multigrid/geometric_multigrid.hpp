#pragma once

#include "solver/preconditioners/multigrid/hierarchy.hpp"

namespace graphsolve {

/// How `a` is coarsened, which follows its present anisotropy. With stored coefficients the call waits for the
/// device.
HierarchyPlan plan_hierarchy(const GridOperator& a);

/// One matrix-free V(2,2) cycle on a grid: symmetric and definite, so CG can use it. Visiting the second level
/// twice would cost more time than its fewer iterations save. A new plan keeps the storage and the cycle's
/// topology unless the grid or its coarsening has changed.
class GeometricMultigrid final : public Preconditioner {
 public:
  using Preconditioner::Preconditioner;

  void record_refresh(Recorder& rec, Verdict* /*verdict*/) const override { hierarchy_->record_refresh(rec); }
  AnyIntake intake() const override { return hierarchy_->intake(); }
  Preconditioned record_fused(Recorder& rec, View<const double> r, double* rho) const override {
    return hierarchy_->record_cycle(rec, layout(), r, rho);
  }
  bool fills_ghosts() const override { return true; }
  Gain gain() const override { return hierarchy_->gain(); }
  static double bytes(const SystemShape& shape, const Options& options);

  const HierarchyPlan& hierarchy_plan() const { return plan_; }

 private:
  void make_plan(const Options& options) override;

  std::tuple<Precision, int, bool> kind_{};
  HierarchyPlan plan_;
  std::unique_ptr<Hierarchy> hierarchy_;
};

}  // namespace graphsolve
