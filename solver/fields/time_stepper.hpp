#pragma once

#include "solver/fields/discrete_system.hpp"
#include "solver/fields/grid_problem.hpp"

namespace graphsolve {

enum class TimeScheme { backward_euler, crank_nicolson };

/// du/dt + reaction·u − div(diffusion·grad u) = source, from `start` to `end`.
struct TimeInterval {
  Field initial{};
  double start = 0;
  double end = 0;
  /// The step's size, as a function of the time at the step's beginning.
  Field step{};
  TimeScheme scheme = TimeScheme::crank_nicolson;
  /// What earlier parts of the same run have done before `start`.
  Count steps_before = 0;
  double time_before = 0;

  double duration() const { return time_before + (end - start); }
  /// Compares only the digits with which people and files give a time.
  bool starts_at(double t) const { return std::fabs(t - start) <= 1e-3 * step_at(start); }
  /// Throws InputError unless the step is positive and moves t.
  double step_at(double t) const;
};

/// Turns each time step into a linear system. With weight θ on the new time:
///   (A₁ + 1/(θΔt))·u₁ = b₁ + u₀/(θΔt) + (1 − θ)/θ·(b₀ − A₀u₀)
class TimeStepper {
 public:
  TimeStepper(Executor& executor, DiscreteSystem& system, TimeInterval interval);

  bool finished() const { return finished_; }
  double time() const { return finished_ ? interval_.end : static_cast<double>(t_); }

  /// Moves the system to the end of the next step and writes its right-hand side to b, given the solution u at
  /// the step's beginning. Says whether the matrix changed.
  bool begin_step(View<const double> u, View<double> b);

  /// Gives up the step that was begun last. Returns u as it was at its beginning.
  View<const double> take_back_step();
  /// du/dt at the last step's beginning. It is empty if the scheme has no use for it.
  View<const double> rate() const { return rate_.view(); }

  /// Before a regrid, this computes du/dt, which must move to the new mesh with u. It is empty if the scheme
  /// has no use for it. Computing it there instead would amplify interpolation errors, which Crank-Nicolson
  /// then never damps.
  View<double> rate_to_carry(View<const double> u);

  /// Call it between steps, after the system has moved to another mesh.
  void follow_mesh();

 private:
  double advance_time();
  void compute_rate(View<const double> u);

  Executor& executor_;
  DiscreteSystem& system_;
  TimeInterval interval_;
  /// The time has more digits than the steps, so that a million of them still add up to `end`.
  long double t_;
  bool finished_ = false;
  double shift_ = 0;
  /// The time and u at the last step's beginning.
  long double former_t_ = t_;
  Buffer<double> former_u_;
  /// Only Crank-Nicolson keeps these: b₀, and b₀ − A₀u₀.
  Buffer<double> old_rhs_, rate_;
  bool has_rate_ = false;
};

}  // namespace graphsolve
