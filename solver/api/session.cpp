#include "solver/api/session.hpp"

#include "solver/api/memory_estimate.hpp"
#include "solver/api/timing.hpp"

namespace graphsolve {

Session::Session(const ExecutionOptions& options, const std::atomic<bool>* stop_request)
    : options_(options),
      device_(choose_device(options)),
      problem_(executor()),
      solver_(executor(), options.run) {
  executor().watch_stop_request(stop_request);
}

void Session::load(const Config& config, Timings& times) {
  const std::size_t needed = estimate_memory(config);
  if (needed > executor().held_bytes()) {
    const std::size_t available = executor().free_bytes() + executor().held_bytes();
    if (needed > available) throw OutOfMemory(needed, available);
  }
  solver_has_operator_ = false;
  times.setup += timed(executor(), [&] { problem_.load(config); });
}

void Session::solve(const Config& config, Timings& times, const OnSolve& on_solve) {
  times.setup += timed(executor(), [&] { problem_.reset_solution(); });
  if (!config.time) {
    on_solve(solve_system(config, !solver_has_operator_, times), std::nullopt);
    return;
  }
  TimeStepper stepper(executor(), problem_.grid_system(), *config.time);
  for (bool going_well = true; going_well && !stepper.finished();) {
    bool matrix_changed = false;
    times.setup += timed(executor(), [&] { matrix_changed = stepper.begin_step(problem_.x(), problem_.b()); });
    const SolveResult result = solve_system(config, matrix_changed, times);
    on_solve(result, stepper.time());
    going_well = is_success(result.status) && !executor().stop_requested();
  }
}

SolveResult Session::solve_system(const Config& config, bool matrix_changed, Timings& times) {
  if (matrix_changed) {
    times.setup += timed(executor(), [&] {
      problem_.hand_operator_to(solver_, config.solver);
      solver_.prepare(problem_.b(), problem_.x());
    });
    solver_has_operator_ = true;
  }
  SolveResult result;
  times.solve += timed(executor(), [&] { result = solver_.solve(problem_.b(), problem_.x()); });
  return result;
}

void Session::describe(Report& report) const {
  report.on_gpu = executor().is_gpu();
  report.device_name = executor().name();
  report.device_note = device_.fallback_reason;
  report.mode = report.on_gpu ? name_in(mode_names, options_.run.mode) : "cpu";
  report.method = name_in(method_names, solver_.options().method);
  report.preconditioner = name_in(preconditioner_names, solver_.options().preconditioner);
  problem_.describe(report);
  report.memory_bytes = std::max(report.memory_bytes, executor().peak_bytes());
  report.graph += solver_.graph_counts();
}

}  // namespace graphsolve
