#pragma once

#include "solver/amr/composite_system.hpp"
#include "solver/amr/survey_kernels.hpp"

namespace graphsolve {

/// When an estimate is for. A steady problem leaves it all at zero.
struct EstimateTimes {
  double now = 0;
  /// The length of the whole run.
  double duration = 0;
  /// The data are also surveyed at `looks` even steps up to `now + ahead`.
  double ahead = 0;
  int looks = 0;

  bool operator==(const EstimateTimes&) const = default;
};

/// Sets a forest's estimates of the discretisation error. It knows nothing of an exact solution.
class Estimator {
 public:
  /// Blocks are forced to split where `where` is positive.
  Estimator(Executor& executor, CompositeSystem& system, const Field& where);

  /// From the problem's data alone. The system need not have followed the mesh.
  void estimate_from_data(const EstimateTimes& times);

  /// From u too, and from the formula that it was sampled from, if any. Returns the largest error.
  double estimate(View<const double> u, const EstimateTimes& times, BlockSampler* start = nullptr);

 private:
  ProblemData data_at(double t, const EstimateTimes& times);
  void survey(const EstimateTimes& times, BlockSampler* start);

  Executor& executor_;
  CompositeSystem& system_;
  BlockSampler where_;
  Buffer<BlockSurvey> surveys_;
  /// Surveys hold for blocks up to this generation, as long as they are asked for the same.
  Index surveyed_generation_ = 0;
  std::pair<EstimateTimes, bool> surveyed_for_;
  HostReduction<Maximum> find_largest_;
};

}  // namespace graphsolve
