#pragma once

#include <tuple>

#include "graphsolve/options.hpp"
#include "solver/fields/grid_problem.hpp"
#include "solver/preconditioners/multigrid/coefficient_kernels.hpp"
#include "solver/preconditioners/multigrid/hierarchy.hpp"

namespace graphsolve {

/// One matrix-free V(2,2) cycle on a grid: symmetric and definite, so CG can use it.
class GeometricMultigrid final : public Preconditioner {
 public:
  explicit GeometricMultigrid(Executor& executor) : executor_(executor), measure_(executor) {}

  /// Builds the levels for `a`'s present values, on the device. Storage and the cycle's topology stay as they
  /// are unless the grid, or the anisotropy and with it the coarsening plan, has changed.
  void refresh(const GridOperator& a, Precision precision);

  AnyIntake intake() const override { return hierarchy_->intake(); }
  Preconditioned apply_dot(Recorder& rec, View<double> r, double* rho) const override {
    return hierarchy_->apply_dot(rec, r, rho);
  }

  /// Of the last refresh. `apply_dot` gives M⁻¹r over its scale.
  const HierarchyPlan& plan() const { return plan_; }

 private:
  HierarchyPlan plan_for(const GridOperator& a) const;

  Executor& executor_;
  HostReduction<TypicalValue> measure_;
  std::tuple<Precision, int, bool> kind_{};
  HierarchyPlan plan_;
  std::unique_ptr<Hierarchy> hierarchy_;
};

/// Exact for constant coefficients. Variable ones are taken to be equally strong along all axes.
double estimate_multigrid_bytes(const GridProblem& problem, Precision precision);

}  // namespace graphsolve
