#include <fmt/format.h>

#include <deque>

#include "apps/solverbench/rough_problems.hpp"
#include "apps/solverbench/tables.hpp"
#include "apps/solverbench/timed_calls.hpp"
#include "solver/study/timing.hpp"

namespace graphsolve::bench {
namespace {

struct Case {
  const char* name;
  RoughProblem (*make)(int side, unsigned seed);
  int side;

  std::string label() const { return fmt::format("{} {}", name, side); }
  Count cells() const { return Count{side} * side * side; }
};

/// A problem with its arrays on a device, and the vectors for a solve.
class OnDevice {
 public:
  OnDevice(const Device& device, const RoughProblem& problem)
      : device_(device),
        a_{std::vector<std::int64_t>(3, problem.side), {}, problem.upper},
        b_(device, random_values(Count{problem.side} * problem.side * problem.side)),
        x_(device, b_.size()) {
    a_.edges.fill(problem.edges);
    for (int side = 0; side < 6; ++side) {
      if (problem.walls.at(side) == 'N') a_.boundary.at(side) = Boundary::neumann();
    }
    if (!problem.diffusion.empty()) a_.diffusion = hold(problem.diffusion);
    if (!problem.solid.empty()) a_.solid = hold(problem.solid);
    if (!problem.fixed.empty()) a_.fixed.where = hold(problem.fixed);
    for (const std::vector<double>& faces : problem.faces) {
      if (!faces.empty()) a_.face_diffusion.emplace_back(hold(faces));
    }
  }

  Solver make_solver(const Settings& settings) const {
    return Solver(a_, {.device = device_, .mode = settings.run.mode});
  }
  /// The diffusion must be the problem's only array.
  void replace_diffusion(const RoughProblem& problem) { arrays_.front().upload(problem.diffusion); }
  const Array& b() const { return b_; }
  Array& x() { return x_; }

 private:
  const Array& hold(const std::vector<double>& values) { return arrays_.emplace_back(device_, values); }

  Device device_;
  GridMatrix a_;
  std::deque<Array> arrays_;
  Array b_, x_;
};

Figures measure_solve(const Device& device, const Case& which, const Settings& settings) {
  OnDevice problem(device, which.make(which.side, 1));
  const Call from_zero{.start_from_zero = true};
  // The first set-up loads the kernels.
  problem.make_solver(settings).prepare(problem.b(), problem.x(), from_zero);
  const Stopwatch watch;
  Solver solver = problem.make_solver(settings);
  solver.prepare(problem.b(), problem.x(), from_zero);
  const double setup = watch.milliseconds();

  SolveResult result;
  const auto solve = [&] { result = successful(solver.solve(problem.b(), problem.x(), from_zero)); };
  const double milliseconds = median_times(settings.repeats, {solve})[0];
  const double bytes = static_cast<double>(solver.memory_bytes()) + vector_bytes(2, which.cells());
  return {milliseconds, result.iterations, result.relative_residual, setup,
          bytes / static_cast<double>(which.cells())};
}

Figures measure_step(const Device& device, const Case& which, const Settings& settings) {
  OnDevice problem(device, which.make(which.side, 1));
  Solver solver = problem.make_solver(settings);
  Replay update(device);
  Replay step(device);
  update.record([&](StreamHandle stream) { solver.enqueue_update(stream); });
  step.record([&](StreamHandle stream) {
    solver.enqueue_update(stream);
    solver.enqueue(problem.b(), problem.x(), {.stream = stream, .start_from_zero = true});
  });
  problem.replace_diffusion(which.make(which.side, 2));
  const std::vector<double> times =
      median_times(settings.repeats, {[&] { launch_and_wait(update); }, [&] { launch_and_wait(step); }});
  return {times[1], times[0], successful(solver.result()).iterations};
}

Table filled(Table table, const std::vector<Case>& cases,
             Figures (*measure)(const Device&, const Case&, const Settings&), const Executor& executor,
             const Settings& settings) {
  for (const Case& which : cases) {
    if (settings.includes(which.label(), which.cells()))
      table.rows.push_back({which.label(), measure(device_of(executor), which, settings)});
  }
  return table;
}

}  // namespace

Table rough_table(Executor& executor, const Settings& settings) {
  std::vector<Case> cases;
  for (const int side : {32, 128, 256}) {
    cases.insert(cases.end(), {{"spray", spray, side},
                               {"swarm", swarm, side},
                               {"packing", packing, side},
                               {"splash", splash, side},
                               {"body", body, side},
                               {"reservoir", reservoir, side}});
  }
  return filled({"rough",
                 "Rough grids with default options, to a true relative residual of 1e-8",
                 {"solve_ms", "iterations", "residual", "setup_ms", "bytes_per_cell"}},
                cases, measure_solve, executor, settings);
}

Table moving_table(Executor& executor, const Settings& settings) {
  std::vector<Case> cases;
  for (const int side : {32, 128, 256})
    cases.insert(cases.end(), {{"spray", spray, side}, {"swarm", swarm, side}});
  return filled({"moving",
                 "One graph that takes in other drops or bubbles and solves; and the update alone",
                 {"step_ms", "update_ms", "iterations"}},
                cases, measure_step, executor, settings);
}

}  // namespace graphsolve::bench
