#pragma once

#include "solver/krylov/preconditioner.hpp"
#include "solver/operators/grid/grid_operator.hpp"
#include "solver/preconditioners/multigrid/coarsening.hpp"

namespace graphsolve {

/// What a refresh leaves unchanged.
struct HierarchyPlan {
  std::vector<LevelPlan> levels;
  /// This is the uniform part of the reaction. A negative one is left out, to keep the cycle definite.
  double reaction = 0;
};

/// The levels in one precision, dimension and kind of coefficients.
class Hierarchy {
 public:
  virtual ~Hierarchy() = default;

  /// Works in place if the levels have the same sizes as before.
  virtual void plan(const HierarchyPlan& plan, const GridOperator& a) = 0;
  virtual void record_refresh(Recorder& rec) const = 0;
  virtual AnyIntake intake() const = 0;
  virtual Preconditioned record_cycle(Recorder& rec, const Layout& layout, View<const double> r,
                                      double* rho) const = 0;
  virtual Gain gain() const = 0;
};

/// T is float or double.
template <class T>
std::unique_ptr<Hierarchy> make_hierarchy(Executor& executor, int dimensions, bool stored_coefficients);

}  // namespace graphsolve
