#pragma once

#include "solver/krylov/preconditioner.hpp"
#include "solver/operators/csr/csr_operator.hpp"
#include "solver/preconditioners/amg/level_size.hpp"
#include "solver/preconditioners/amg/recipe.hpp"

namespace graphsolve {

/// The levels of algebraic multigrid in one precision.
class AlgebraicHierarchy {
 public:
  virtual ~AlgebraicHierarchy() = default;

  /// A recorded refresh needs the scratch memory that is kept if the matrix can be refreshed.
  virtual void record_refresh(Recorder& rec, Verdict* verdict) const = 0;
  /// Runs at once, with scratch memory of its own if none is kept.
  virtual void refresh() = 0;
  /// The change holds for cycles that are recorded from now on.
  virtual void set_smoothing(const Smoothing& smoothing) = 0;
  /// Where the cycle wants r in FP32; null if it takes it as it is.
  virtual float* narrow_input() const = 0;
  virtual Preconditioned record_cycle(Recorder& rec, View<const double> r, double* rho) const = 0;
  /// These two are as in Preconditioner, and need a narrow input.
  virtual void plan_for_columns() = 0;
  virtual void record_for_columns(Recorder& rec, const PreconditionedColumns& columns) const = 0;
  virtual Gain gain() const = 0;
  virtual std::vector<LevelSize> sizes() const = 0;
  virtual std::vector<double> values(int level) const = 0;
};

/// T is float or double. `a` must outlive the levels.
template <class T>
std::unique_ptr<AlgebraicHierarchy> make_algebraic_hierarchy(const CsrOperator& a, const Recipe& recipe);

}  // namespace graphsolve
