#include "solver/amr/estimator.hpp"

#include <algorithm>

#include "solver/amr/defect_kernels.hpp"
#include "solver/amr/estimate_kernels.hpp"
#include "solver/amr/search_kernels.hpp"

namespace graphsolve {
namespace {

/// A layer of source raises u by about its strength times this length, over the diffusion. Errors of both
/// signs partly cancel, so it is a small part of the way to the nearest wall that absorbs.
double reach_of(const Grid& grid, const std::vector<Side>& sides, const std::array<Wall, 6>& walls) {
  const auto length = [&](int axis) { return grid.upper.at(axis) - grid.lower.at(axis); };
  double way = 0;
  for (int axis = 0; axis < grid.dimensions; ++axis) way = std::max(way, length(axis));
  for (const Side side : sides) {
    if (walls.at(side.number()).b == 0) way = std::min(way, length(side.axis));
  }
  return way / 10;
}

}  // namespace

Estimator::Estimator(Executor& executor, CompositeSystem& system, const Field& where, double tolerance)
    : executor_(executor),
      system_(system),
      where_(executor, system.forest(), where),
      tolerance_(tolerance),
      multigrid_(executor),
      scalar_(executor, 1),
      find_largest_(executor) {
  system.forest().arrays().fit(curvatures_, 1);
  system.forest().arrays().fit(surveys_, 1);
}

double Estimator::estimate_from_data(const EstimateTimes& times, bool searches) {
  survey(times, nullptr, searches);
  return estimate_leaves(nullptr, times);
}

double Estimator::estimate(View<const double> u, const EstimateTimes& times, BlockSampler* start) {
  solved_generation_ = system_.forest().generation();
  survey(times, start);
  return estimate_leaves(u.data, times);
}

void Estimator::estimate_interpolated(View<const double> u, const EstimateTimes& times) {
  survey(times, nullptr);
  estimate_leaves(u.data, times);
}

void Estimator::prepare_accumulated() {
  system_.forest().layout().fit(executor_, defect_);
  multigrid_.plan(system_, {});
}

double Estimator::estimate_accumulated(View<const double> u, View<const double> b) {
  prepare_accumulated();
  const Layout& space = system_.linear_operator().layout();
  const bool singular = system_.linear_operator().has_constant_null_space();
  const double* error = nullptr;
  run_now(executor_, [&](Recorder& rec) {
    rec.run(space.size, MeasureDefect{{data_at(0, {}), system_.rows(), u.data}, b.data, defect_.view()});
    if (singular) space.remove_mean(rec, defect_.view(), scalar_.data());
    error = std::get<const double*>(multigrid_.record_fused(rec, defect_.view(), scalar_.data()));
    if (singular) space.measure_mean(rec, View<const double>{error, space.size}, scalar_.data());
  });
  return find_largest_(space.size,
                       MeasureLargest{{}, system_.rows().weights, error, singular ? scalar_.data() : nullptr})
      .value();
}

double Estimator::estimate_leaves(const double* u, const EstimateTimes& times) {
  Forest& forest = system_.forest();
  forest.arrays().fit(curvatures_, 1);
  BlockEstimate* estimates = forest.estimates().data;
  const bool with_prediction = u == nullptr || times.looks > 0;
  run_now(executor_, forest.slots(),
          EstimateFromSurveys{forest.mesh().blocks, surveys_.data(), with_prediction, estimates,
                              curvatures_.data()});
  const double until = times.looks > 0 ? times.now + times.ahead : times.now;
  const EstimateLeaves kernel{{},
                              {data_at(times.now, times), system_.rows(), u},
                              until,
                              solved_generation_,
                              surveys_.data(),
                              estimates,
                              curvatures_.data()};
  return find_largest_(forest.layout().size, kernel).value();
}

void Estimator::survey(const EstimateTimes& times, BlockSampler* start, bool searches) {
  Forest& forest = system_.forest();
  const bool varies = system_.problem().varies_in_time() || where_.field().varies_in_time();
  const std::pair wanted{varies ? times : EstimateTimes{0, times.duration, times.ahead}, start != nullptr};
  if (std::exchange(surveyed_for_, wanted) != wanted) surveyed_generation_ = searched_generation_ = 0;
  const Index surveyed = std::exchange(surveyed_generation_, 0);
  const Index searched = std::exchange(searched_generation_, 0);

  forest.arrays().fit(surveys_, 1);
  const auto look_at = [&](const ProblemData& data, bool only_changed) {
    run_now(executor_, [&](Recorder& rec) {
      rec.run(forest.layout().size, SurveyBlocks{{data, surveyed, surveys_.data(), only_changed}});
      if (!searches) return;
      rec.run(forest.layout().size,
              SearchBlocks{{data, searched, surveys_.data(), only_changed}, tolerance_, times.duration > 0});
    });
  };
  const int looks = varies ? times.looks : 0;
  const auto time_of = [&](int look) { return look == 0 ? times.now : times.now + times.ahead * look / looks; };
  run_now(executor_, forest.slots(), ClearSurveys{forest.mesh().blocks, surveyed, surveys_.data()});
  for (int look = 0; look <= looks; ++look) {
    ProblemData data = data_at(time_of(look), times);
    if (start != nullptr && look == 0) data.start = start->at(times.now);
    look_at(data, false);
  }
  for (int step = 1; step < times.steps; ++step) {
    if (step * looks % times.steps == 0) continue;
    const int look = step * looks / times.steps;
    const ProblemData data = data_at(times.now + times.ahead * step / times.steps, times);
    run_now(executor_, forest.slots(),
            PickChangedBlocks{data, {time_of(look), time_of(look + 1)}, surveys_.data()});
    look_at(data, true);
  }
  surveyed_generation_ = forest.generation();
  searched_generation_ = searches ? forest.generation() : searched;
}

ProblemData Estimator::data_at(double t, const EstimateTimes& times) {
  const GridProblem& problem = system_.problem();
  ForestFields& fields = system_.fields();
  ProblemData data{system_.forest().mesh(), t};
  for (int axis = 0; axis < problem.grid.dimensions; ++axis)
    data.diffusion.at(axis) = fields.diffusion_along(axis).at(t);
  data.isotropic = fields.diffusion.size() == 1;
  data.reaction = fields.reaction.at(t);
  data.source = fields.source.at(t);
  data.where = where_.at(t);
  for (auto& [side, value] : fields.wall_values) {
    data.walls.at(side.number()) = problem.wall_at(side, t);
    data.wall_values.at(side.number()) = value.at(t);
  }
  data.reach = reach_of(problem.grid, problem.walls(), data.walls);
  data.run_rate = times.duration > 0 ? 1 / times.duration : 0;
  data.regrid_rate = times.ahead > 0 ? 1 / times.ahead : data.run_rate;
  return data;
}

}  // namespace graphsolve
