#pragma once

#include "solver/amr/composite_multigrid.hpp"
#include "solver/amr/survey_kernels.hpp"

namespace graphsolve {

/// The times that an estimate is for. A steady problem leaves them all at zero.
struct EstimateTimes {
  double now = 0;
  /// The length of the whole run.
  double duration = 0;
  /// The data are also surveyed at `looks` even steps up to `now + ahead`.
  double ahead = 0;
  int looks = 0;
  /// The time steps until then. At each, the blocks are surveyed in which the looks around it may miss
  /// something.
  int steps = 0;

  bool operator==(const EstimateTimes&) const = default;
};

/// Sets a forest's estimates of the discretisation error. It knows nothing of an exact solution.
class Estimator {
 public:
  /// Blocks are forced to split where `where` is positive. Features are searched for down to `tolerance`.
  Estimator(Executor& executor, CompositeSystem& system, const Field& where, double tolerance);

  /// Estimates from the problem's data alone. The system need not have followed the mesh. The search between
  /// samples is slowest where cells are too coarse anyway, so it can wait for the first solve.
  double estimate_from_data(const EstimateTimes& times, bool searches);

  /// Estimates from u too, and from the formula that it was sampled from, if any. Returns the largest error.
  double estimate(View<const double> u, const EstimateTimes& times, BlockSampler* start = nullptr);

  /// Estimates again after regrids, in which u has only been interpolated.
  void estimate_interpolated(View<const double> u, const EstimateTimes& times);

  /// Returns the largest error that small errors in all cells of a steady problem add up to. It takes one
  /// multigrid cycle, and sets no block's estimate.
  double estimate_accumulated(View<const double> u, View<const double> b);
  /// Allocates what `estimate_accumulated` needs.
  void prepare_accumulated();

 private:
  double estimate_leaves(const double* u, const EstimateTimes& times);
  ProblemData data_at(double t, const EstimateTimes& times);
  void survey(const EstimateTimes& times, BlockSampler* start, bool searches = true);

  Executor& executor_;
  CompositeSystem& system_;
  BlockSampler where_;
  double tolerance_;
  Buffer<BlockSurvey> surveys_;
  /// Surveys hold for blocks up to this generation, as long as they are asked for the same.
  Index surveyed_generation_ = 0, searched_generation_ = 0;
  std::pair<EstimateTimes, bool> surveyed_for_;
  Buffer<double> curvatures_;
  Index solved_generation_ = 0;
  CompositeMultigrid multigrid_;
  Buffer<double> defect_, scalar_;
  HostReduction<Maximum> find_largest_;
};

}  // namespace graphsolve
