#include "solver/api/session.hpp"

#include "graphs/core/phase.hpp"
#include "solver/api/memory_estimate.hpp"
#include "solver/api/timing.hpp"

namespace graphsolve {
namespace {

SolverOptions options_for(const Config& config) {
  // The last step's or mesh's solution can meet rtol as it stands, where u has a large offset or fine cells at
  // a wall dominate b. Without this the run would stand still.
  constexpr double reduction_after_a_change = 1e-4;
  SolverOptions options = config.solver;
  if (config.time || config.refinement)
    options.stopping.first_reduction = std::max(reduction_after_a_change, options.stopping.rtol);
  return options;
}

}  // namespace

Session::Session(const ExecutionOptions& options, const std::atomic<bool>* stop_request,
                 std::function<void()> before_first_solve)
    : options_(options),
      before_first_solve_(std::move(before_first_solve)),
      device_(choose_device(options.device)),
      solver_(executor(), options.run) {
  executor().watch_stop_request(stop_request);
}

void Session::load(const Config& config, Timings& times) {
  const Phase phase("set-up");
  const std::size_t needed = estimate_memory(config);
  if (needed > executor().held_bytes()) {
    const std::size_t available = executor().free_bytes() + executor().held_bytes();
    if (needed > available) throw OutOfMemory(needed, available);
  }
  solver_has_operator_ = false;
  times.setup += timed(executor(), [&] {
    if (problem_ && problem_->try_reload(config)) return;
    if (problem_) earlier_problems_graphs_ += problem_->graph_counts();
    solver_.forget_matrix();
    problem_.reset();
    problem_ = load_problem(executor(), config);
  });
}

void Session::solve(const Config& config, Timings& times, const OnSolve& on_solve) {
  if (config.time) {
    solve_in_time(*config.time, config, times, on_solve);
    return;
  }
  reset_solution(config, times);
  if (Refiner* refiner = problem_->refiner()) {
    solve_adaptively(*refiner, config, times, on_solve);
    return;
  }
  for (Count n = 0; n < problem_->right_hand_sides() && (n == 0 || !executor().stop_requested()); ++n) {
    problem_->select(n);
    on_solve(solve_system(config, !solver_has_operator_, times), std::nullopt);
  }
}

void Session::solve_adaptively(Refiner& refiner, const Config& config, Timings& times,
                               const OnSolve& on_solve) {
  for (bool refined = true; refined;) {
    regrid(times, [&] { problem_->system()->compute_rhs(problem_->b()); });
    const SolveResult result = solve_system(config, true, times);
    regrid(times, [&] { refiner.judge(problem_->b(), is_success(result.status)); });
    on_solve(result, std::nullopt);
    if (!is_success(result.status) || executor().stop_requested()) return;
    regrid(times, [&] { refined = refiner.refine(); });
  }
}

void Session::solve_in_time(const TimeInterval& time, const Config& config, Timings& times,
                            const OnSolve& on_solve) {
  Refiner* refiner = problem_->refiner();
  TimeStepper stepper(executor(), *problem_->system(), time);
  reset_solution(config, times);
  bool mesh_changed = refiner != nullptr;
  if (refiner != nullptr && time.initial.values) {
    regrid(times, [&] {
      stepper.follow_mesh();
      refiner->follow(time, time.start, stepper.rate_to_carry(problem_->x()));
    });
  }
  for (Count step = 1; !stepper.finished(); ++step) {
    bool matrix_changed = false;
    times.setup += timed(executor(), [&] {
      if (mesh_changed) stepper.follow_mesh();
      matrix_changed = stepper.begin_step(problem_->x(), problem_->b());
    });
    const SolveResult result =
        solve_system(config, std::exchange(mesh_changed, false) || matrix_changed, times);
    const bool regrid_is_due = refiner != nullptr && is_success(result.status) &&
                               (step % refiner->options().every == 0 || stepper.finished());
    if (regrid_is_due) regrid(times, [&] { refiner->judge(time, stepper.time()); });
    on_solve(result, stepper.time());
    if (!is_success(result.status) || executor().stop_requested()) return;
    if (regrid_is_due && !stepper.finished())
      regrid(times, [&] {
        mesh_changed = refiner->follow(time, stepper.time(), stepper.rate_to_carry(problem_->x()));
      });
  }
}

void Session::reset_solution(const Config& config, Timings& times) {
  if (problem_->refiner() == nullptr) {
    times.setup += timed(executor(), [&] { problem_->reset_solution(); });
    return;
  }
  // With the solver's vectors in place, the mesh cannot grow into memory that the solve will need.
  times.setup += timed(executor(), [&] { problem_->hand_operator_to(solver_, config.solver); });
  regrid(times, [&] { problem_->reset_solution(); });
}

void Session::regrid(Timings& times, const std::function<void()>& work) const {
  const Phase phase("regrid");
  const double milliseconds = timed(executor(), work);
  times.setup += milliseconds;
  times.regrid += milliseconds;
}

SolveResult Session::solve_system(const Config& config, bool matrix_changed, Timings& times) {
  if (matrix_changed) {
    times.setup += timed(executor(), [&] {
      problem_->hand_operator_to(solver_, options_for(config));
      solver_.prepare(problem_->b(), problem_->x());
    });
    solver_has_operator_ = true;
  }
  if (before_first_solve_) std::exchange(before_first_solve_, {})();
  const Phase phase("solve");
  SolveResult result;
  times.solve += timed(executor(), [&] {
    if (options_.memory == MemoryKind::managed) {
      for (const View<double> vector : {problem_->b(), problem_->x()})
        executor().interop().prefetch(vector.data, vector.size * sizeof(double), Residence::device, nullptr);
      executor().interop().come_after(nullptr);
    }
    result = solver_.solve(problem_->b(), problem_->x());
  });
  return result;
}

std::optional<RefinementSummary> Session::refinement() const {
  const Refiner* refiner = problem_->refiner();
  return refiner != nullptr ? std::optional(refiner->summary()) : std::nullopt;
}

void Session::describe(Report& report) const {
  report.on_gpu = executor().is_gpu();
  report.device_name = executor().name();
  report.device_note = device_.fallback_reason;
  report.mode = report.on_gpu ? name_in(mode_names, options_.run.mode) : "cpu";
  report.managed = report.on_gpu && options_.memory == MemoryKind::managed;
  report.method = name_in(method_names, solver_.options().method);
  report.preconditioner = name_in(preconditioner_names, solver_.options().preconditioner);
  report.choice = solver_.has_operator() ? solver_.reason() : "";
  report.hierarchy = solver_.algebraic_levels();
  if (problem_) problem_->describe(report);
  if (report.spmv && solver_.options().reproducible) report.spmv = name_in(spmv_names, Spmv::fused);
  report.memory_bytes = std::max(report.memory_bytes, executor().peak_bytes());
  report.graph += solver_.graph_counts();
  report.graph += earlier_problems_graphs_;
  if (problem_) report.graph += problem_->graph_counts();
}

}  // namespace graphsolve
