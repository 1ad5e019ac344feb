#pragma once

#include "solver/krylov/preconditioner.hpp"

namespace graphsolve {

/// The levels of split multigrid in one precision.
class SplitHierarchy {
 public:
  virtual ~SplitHierarchy() = default;

  /// `a` has stored coefficients, and must outlive the use of this plan. The levels keep their room if it fits.
  /// Those of a reproducible plan are the same as on any number of ranks.
  virtual void plan(const StencilOperator& a, bool reproducible) = 0;
  virtual void record_refresh(Recorder& rec) const = 0;
  virtual AnyIntake intake() const = 0;
  /// `recurrence` is null outside CG.
  virtual Preconditioned record_cycle(Recorder& rec, double* rho, Recurrence* recurrence) const = 0;
  virtual Gain gain() const = 0;
};

/// T is float or double.
template <class T>
std::unique_ptr<SplitHierarchy> make_split_hierarchy(Executor& executor);

/// The estimate is for a grid whose cells are about as strongly coupled along every axis.
double split_hierarchy_bytes(const Grid& grid, Precision precision);

}  // namespace graphsolve
