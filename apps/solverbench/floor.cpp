#include "apps/solverbench/floor.hpp"

#include "apps/solverbench/bench_kernels.hpp"
#include "apps/solverbench/workbench.hpp"

namespace graphsolve::bench {
namespace {

constexpr double fp32 = sizeof(float);
constexpr double fp64 = sizeof(double);

double measure_copy_bandwidth(Executor& executor) {
  // The copy is far larger than any cache, and on a GPU long enough to hide the launch.
  const std::size_t bytes =
      std::min(executor.free_bytes() / 4, std::size_t{1} << (executor.is_gpu() ? 32U : 27U));
  const Workbench vectors(executor, static_cast<Count>(bytes / sizeof(double)), 5);
  const double milliseconds = vectors.time(
      [&] { executor.copy(vectors.x().data, vectors.b().data, bytes / sizeof(double) * sizeof(double)); });
  return 2e3 * static_cast<double>(bytes) / milliseconds;
}

double measure_launch(Executor& executor) {
  constexpr int launches = 1000;
  const Buffer<BaselineScalars> scalars(executor, std::vector<BaselineScalars>{{1, 1, 1, 1, 1, 1, 1}});
  Recorder rec;
  for (int n = 0; n < launches; ++n) rec.run(UpdateBaselineScalar{scalars.data(), true});
  const std::unique_ptr<Runner> runner = executor.make_runner({});
  runner->load(rec.finish());
  return 1e-3 * Workbench(executor, 1, 5).time([&] { runner->run(); }) / launches;
}

/// An innermost loop makes `iterations` passes, and any other one.
Count count_launches(const Program& program, Count iterations) {
  Count launches = 0;
  for (const Step& step : program) {
    const auto* loop = std::get_if<LoopStep>(&step.action);
    launches += loop == nullptr
                    ? 1
                    : count_launches(loop->body, iterations) * (holds_loop(loop->body) ? 1 : iterations);
  }
  return launches;
}

}  // namespace

double DeviceLimits::floor_milliseconds(double bytes, const LinearSolver& solver, Count iterations) const {
  const auto launches = static_cast<double>(count_launches(solver.program(), iterations));
  return 1e3 * std::max(bytes / bytes_per_second, launches * seconds_per_launch);
}

DeviceLimits measure_limits(Executor& executor) {
  return {measure_copy_bandwidth(executor), measure_launch(executor)};
}

double CgTraffic::bytes(Count iterations) const {
  const double direction = is_preconditioned ? fp32 : fp64;  // z and the old p in, p out, and p in again
  const double product = matrix_bytes != 0 ? 2 * fp64 : 0;
  const double narrowed_r = is_preconditioned ? fp32 : 0;
  const double x_and_r = 4 * fp64;
  const double check = 3 * fp64;
  const auto passes = static_cast<double>(iterations);
  const double per_row = passes * (4 * direction + product) + (passes + 1) * (x_and_r + narrowed_r) + 2 * check;
  return static_cast<double>(rows) * per_row + (passes + 2) * matrix_bytes;
}

double geometric_cycle_bytes(const Grid& grid, bool has_stored_coefficients) {
  const double children = 1 << grid.dimensions;
  const double coefficients = has_stored_coefficients ? grid.dimensions + 1 : 0;
  const double down = 2 + coefficients + 1 / children;
  const double up = 3 + coefficients + 1 / children;
  return fp32 * (down + up) * static_cast<double>(grid.cells.cells()) * children / (children - 1);
}

double algebraic_cycle_bytes(const std::vector<LevelSize>& levels) {
  constexpr Count products_with_a = 4;
  constexpr Count words_per_row = 20;  // Five passes over offsets, and fifteen over vectors
  Count words = 0;
  for (const LevelSize& level : levels)
    words +=
        2 * (products_with_a * level.nonzeros + 2 * level.prolongator_nonzeros) + words_per_row * level.rows;
  return fp32 * static_cast<double>(words);
}

}  // namespace graphsolve::bench
