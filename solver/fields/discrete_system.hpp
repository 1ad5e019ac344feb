#pragma once

#include "solver/operators/linear_operator.hpp"

namespace graphsolve {

/// A grid problem on some mesh: its matrix and its right-hand side at any time.
class DiscreteSystem {
 public:
  virtual ~DiscreteSystem() = default;

  /// Moves to time t, and says whether the matrix changed.
  virtual bool set_time(double t) = 0;

  /// Sets an extra constant reaction, such as a time step's 1/Δt.
  virtual void set_shift(double shift) = 0;

  /// Writes the source plus the boundary terms.
  virtual void compute_rhs(View<double> b) = 0;

  virtual const LinearOperator& linear_operator() const = 0;
  /// Records y = Ax without the shift.
  virtual void record_unshifted(Recorder& rec, View<const double> x, View<double> y) const = 0;
};

}  // namespace graphsolve
