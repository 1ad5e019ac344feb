#pragma once

#include "solver/operators/grid/grid_operator.hpp"
#include "solver/krylov/preconditioner.hpp"
#include "solver/preconditioners/multigrid/coarsening.hpp"

namespace graphsolve {

/// What a hierarchy is built from.
struct HierarchyPlan {
  std::vector<LevelPlan> levels;
  /// A power of two that brings the finest level's coefficients near 1, within reach of FP32.
  double scale = 1;
  /// The uniform part. A negative one is left out, to keep the cycle definite.
  double reaction = 0;
  bool singular = false;
};

/// The levels in one precision, dimension and kind of coefficients. Its z is M⁻¹r over the plan's scale; CG
/// does not notice such a factor.
class Hierarchy : public Preconditioner {
 public:
  /// Works in place if the levels have the same sizes as before.
  virtual void refresh(const HierarchyPlan& plan, const GridOperator& a) = 0;
};

/// T is float or double.
template <class T>
std::unique_ptr<Hierarchy> make_hierarchy(Executor& executor, int dimensions, bool stored_coefficients);

}  // namespace graphsolve
