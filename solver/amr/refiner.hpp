#pragma once

#include "solver/amr/estimator.hpp"
#include "solver/amr/refinement_options.hpp"
#include "solver/fields/patch.hpp"
#include "solver/fields/time_stepper.hpp"

namespace graphsolve {

/// Adapts a system's forest to a tolerance, and keeps a solution vector on it. After every call the system and
/// the vector fit the mesh.
class Refiner {
 public:
  Refiner(Executor& executor, CompositeSystem& system, RefinementOptions options);

  View<double> u() const { return u_.view(); }
  const Forest& forest() const { return forest_; }
  const RefinementOptions& options() const { return options_; }
  RefinementSummary summary() const;

  /// Starts a steady problem: refines the root grid as far as the data alone call for, and sets u to the guess.
  void start(const Field& guess);
  /// Counts a solve, and estimates the error of its u if it has `succeeded`.
  void judge(View<const double> b, bool succeeded);
  /// Refines after `judge`. Returns false if the tolerance is met or a limit is reached.
  bool refine();

  /// Starts a time-dependent run: sets u to the initial field, on a mesh that suits it and the first steps. A
  /// field from a file stays on the root grid, for `follow` to take from there.
  void start(const TimeInterval& time);
  /// Takes over a saved mesh, and u on it, after a `start` from a file.
  void adopt(const PatchField& saved);
  void judge(const TimeInterval& time, double t);
  /// Refines and coarsens for the steps from t on, after `judge`, and says whether the mesh changed. A second
  /// vector may move with u.
  bool follow(const TimeInterval& time, double t, View<double> carried = {});

 private:
  void restart(BlockSampler& field, double t);
  bool tighten();
  EstimateTimes times_from(const TimeInterval& time, double t) const;
  RefinementLimit limit_at(double error, bool at_max_level) const;
  void aim_at(double error);
  bool regrid(bool may_merge = false, double* carried = nullptr);
  /// Only a steady problem stops so. A time run must finish its regrid, or it could not be continued from that
  /// mesh.
  bool regrid_unless_stopped() { return !executor_.stop_requested() && regrid(); }
  void refine_for_data();

  Executor& executor_;
  CompositeSystem& system_;
  Forest& forest_;
  RefinementOptions options_;
  Estimator estimator_;
  Buffer<double> u_;

  RegridRule rule_;
  /// What refused a regrid since the aim was set.
  RefinementLimit refused_by_ = RefinementLimit::none;
  RefinementSummary summary_;
  /// The last steady solve's largest error in any one cell, and what all its errors add up to.
  double local_error_ = 0, accumulated_error_ = 0;
  double least_accumulated_error_ = 0;
  int fruitless_tightenings_ = 0;
};

}  // namespace graphsolve
