#include "solver/study/session.hpp"

#include "graphs/core/phase.hpp"
#include "graphs/ranks/node.hpp"
#include "solver/amr/leaves.hpp"
#include "solver/study/memory_estimate.hpp"
#include "solver/study/timing.hpp"

namespace graphsolve {
namespace {

double first_reduction_for(const Config& config) {
  // The last step's or mesh's solution can meet rtol as it stands, where u has a large offset or fine cells at
  // a wall dominate b. Without this the run would stand still.
  constexpr double reduction_after_a_change = 1e-4;
  return config.time || config.refinement ? std::max(reduction_after_a_change, config.solver.rtol) : 1;
}

}  // namespace

Session::Session(const Config& config, SessionHooks hooks, const std::shared_ptr<Communicator>& ranks)
    : options_(config.solver),
      memory_(config.memory),
      hooks_(std::move(hooks)),
      device_(choose_device(ranks ? device_for_rank(options_.device, *ranks) : options_.device, ranks)),
      device_name_(executor().name()),
      solver_(executor(), config.run_options()) {
  executor().watch_stop_request(hooks_.stop_request);
  if (hooks_.meter != nullptr) hooks_.meter->listen_to(executor());
}

bool Session::suits(const Config& config) const {
  const auto execution = [](const Options& of) {
    return std::tuple(of.device, of.mode, of.check_every, of.spmv);
  };
  return execution(config.solver) == execution(options_) && config.memory == memory_;
}

void Session::load(const Config& config, Timings& times) {
  const Phase phase("set-up");
  const std::size_t needed = device_.ranks ? 0 : estimate_memory(config, executor());
  if (needed > executor().held_bytes()) {
    const std::size_t available = executor().free_bytes() + executor().held_bytes();
    if (needed > available) throw OutOfMemory(needed, available);
  }
  solver_has_operator_ = false;
  set_up(times, [&] {
    if (problem_ && problem_->try_reload(config)) return;
    if (problem_) earlier_problems_graphs_ += problem_->graph_counts();
    solver_.clear();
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
  const Count columns = problem_->right_hand_sides();
  const auto share = [&](Count done) { return static_cast<double>(done) / static_cast<double>(columns); };
  for (Count n = 0; n < columns && (n == 0 || !is_stopping());) {
    problem_->select(n);
    if (!solver_has_operator_) hand_over_operator(config, times);
    int at_once = 1;
    set_up(times, [&] { at_once = solver_.columns_at_once(columns - n); });
    const SolvePlace place{columns > 1 ? SolvePlace::Kind::column : SolvePlace::Kind::only, n + 1, share(n),
                           share(n + at_once)};
    if (at_once == 1) {
      on_solve(solve_system(config, false, place, times), std::nullopt);
    } else {
      solve_columns(config, at_once, place, times, on_solve);
    }
    n += at_once;
  }
}

void Session::solve_columns(const Config& config, int count, const SolvePlace& place, Timings& times,
                            const OnSolve& on_solve) {
  const Count first = place.number - 1;
  std::vector<SolveVectors> columns;
  for (int n = 0; n < count; ++n) {
    problem_->select(first + n);
    columns.push_back({View<const double>(problem_->b()), problem_->x()});
  }
  time_solve(config, columns, place, times, [&] {
    solver_.solve_columns(columns, [&](int n) {
      problem_->select(first + n);
      on_solve(solver_.result(), std::nullopt);
    });
  });
}

void Session::solve_adaptively(Refiner& refiner, const Config& config, Timings& times,
                               const OnSolve& on_solve) {
  bool refined = true;
  for (Count mesh = 1; refined; ++mesh) {
    regrid(times, [&] { problem_->system()->compute_rhs(problem_->b()); });
    solver_.restart_extrapolation();
    const SolveResult result = solve_system(config, true, {SolvePlace::Kind::mesh, mesh}, times);
    judge(times, [&] { refiner.judge(problem_->b(), is_success(result.status)); });
    on_solve(result, std::nullopt);
    if (!is_success(result.status) || is_stopping()) return;
    change_mesh(times, [&] { refined = refiner.refine(); });
  }
}

void Session::solve_in_time(const TimeInterval& time, const Config& config, Timings& times,
                            const OnSolve& on_solve) {
  Refiner* refiner = problem_->refiner();
  TimeStepper stepper(executor(), *problem_->system(), time);
  reset_solution(config, times);
  solver_.restart_extrapolation();
  bool mesh_changed = refiner != nullptr;
  bool is_regridded = refiner != nullptr;
  if (refiner != nullptr && time.initial.values)
    regrid(times, [&] { is_regridded = resume_on_mesh(*refiner, stepper, time, config); });
  const auto share_done = [&] { return (stepper.time() - time.start) / (time.end - time.start); };
  for (Count step = time.steps_before + 1; !stepper.finished(); ++step) {
    bool matrix_changed = std::exchange(mesh_changed, false);
    const double before = share_done();
    set_up(times, [&] {
      if (matrix_changed) {
        stepper.follow_mesh();
        solver_.restart_extrapolation();
      }
      matrix_changed = stepper.begin_step(problem_->x(), problem_->b()) || matrix_changed;
    });
    const SolvePlace place{SolvePlace::Kind::time_step, step, before, share_done(), stepper.time()};
    const SolveResult result = solve_system(config, matrix_changed, place, times);
    position_ = {step, time.start - time.time_before};
    if (result.status == Status::interrupted) take_back_step(stepper, is_regridded);
    const bool regrid_is_due = refiner != nullptr && is_success(result.status) &&
                               (step % refiner->options().every == 0 || stepper.finished());
    if (regrid_is_due) judge(times, [&] { refiner->judge(time, stepper.time()); });
    on_solve(result, stepper.time());
    if (!is_success(result.status) || is_stopping()) return;
    is_regridded = regrid_is_due && !stepper.finished();
    if (is_regridded)
      change_mesh(times, [&] {
        mesh_changed = refiner->follow(time, stepper.time(), stepper.rate_to_carry(problem_->x()));
      });
  }
}

bool Session::resume_on_mesh(Refiner& refiner, TimeStepper& stepper, const TimeInterval& time,
                             const Config& config) {
  const Checkpoint& saved = *config.checkpoint;
  const bool has_mesh = !saved.leaves.patches.empty();
  if (has_mesh) refiner.adopt(saved.leaves);
  stepper.follow_mesh();
  const View<double> rate = stepper.rate_to_carry(problem_->x());
  if (has_mesh && config.continues_checkpoint()) {
    if (rate.size != 0 && !saved.position.rate.empty())
      upload_leaves(executor(), refiner.forest(), saved.leaves.patches, saved.position.rate, rate);
    if (saved.position.is_regridded || time.steps_before % refiner.options().every != 0)
      return saved.position.is_regridded;
  }
  refiner.follow(time, time.start, rate);
  return true;
}

void Session::take_back_step(TimeStepper& stepper, bool is_regridded) {
  const View<const double> former = stepper.take_back_step();
  executor().copy(problem_->x().data, former.data, former.size * sizeof(double));
  --position_.steps;
  position_.is_regridded = is_regridded;
  if (is_regridded && stepper.rate().size != 0)
    position_.rate = download_leaves(executor(), problem_->refiner()->forest(), stepper.rate()).values;
}

void Session::reset_solution(const Config& config, Timings& times) {
  if (problem_->refiner() == nullptr) {
    set_up(times, [&] { problem_->reset_solution(); });
    return;
  }
  // With the solver's vectors in place, the mesh cannot grow into memory that the solve will need.
  set_up(times, [&] { problem_->hand_operator_to(solver_, config.solver, 1); });
  regrid(times, [&] { problem_->reset_solution(); });
}

bool Session::may_abandon() const {
  // A GPU changes a mesh in less time than it would take to make the last solution safe.
  const bool adapts_on_gpu = executor().is_gpu() && problem_ && problem_->refiner() != nullptr;
  return !adapts_on_gpu && hooks_.may_abandon && hooks_.may_abandon();
}

void Session::set_up(Timings& times, const std::function<void()>& work) const {
  times.setup += timed(executor(), [&] { may_abandon() ? executor().run_unless_stopped(work) : work(); });
}

void Session::regrid(Timings& times, const std::function<void()>& work) const {
  const Phase phase("regrid");
  const double before = times.setup;
  set_up(times, work);
  times.regrid += times.setup - before;
}

void Session::judge(Timings& times, const std::function<void()>& estimate) const {
  try {
    regrid(times, [&] { executor().run_unless_stopped(estimate); });
  } catch (const Abandoned&) {
    return;  // x is whole, and the caller sees the request next.
  }
}

void Session::change_mesh(Timings& times, const std::function<void()>& work) const {
  if (may_abandon() && hooks_.keep_result) hooks_.keep_result();
  regrid(times, work);
}

void Session::hand_over_operator(const Config& config, Timings& times) {
  set_up(times, [&] {
    problem_->hand_operator_to(solver_, config.solver, first_reduction_for(config));
    solver_.prepare(problem_->b(), problem_->x());
  });
  solver_has_operator_ = true;
}

SolveResult Session::solve_system(const Config& config, bool matrix_changed, const SolvePlace& place,
                                  Timings& times) {
  if (matrix_changed) hand_over_operator(config, times);
  const std::array vectors{SolveVectors{View<const double>(problem_->b()), problem_->x()}};
  time_solve(config, vectors, place, times, [&] { solver_.solve(vectors.front()); });
  return solver_.result();
}

void Session::time_solve(const Config& config, std::span<const SolveVectors> columns, const SolvePlace& place,
                         Timings& times, const std::function<void()>& solve) {
  if (hooks_.before_first_solve) std::exchange(hooks_.before_first_solve, {})();
  const Phase phase("solve");
  times.solve += timed(executor(), [&] {
    if (memory_ == MemoryKind::managed) {
      for (const SolveVectors& column : columns) {
        for (const double* vector : std::array<const double*, 2>{column.b.data, column.x.data})
          executor().interop().prefetch(vector, column.x.size * sizeof(double), Residence::device, nullptr);
      }
      executor().interop().come_after(nullptr);
    }
    if (hooks_.meter != nullptr) hooks_.meter->begin_solve(place, config.solver.max_iterations);
    solve();
    if (hooks_.meter != nullptr) hooks_.meter->end_solve(solver_.result());
  });
}

std::optional<RefinementSummary> Session::refinement() const {
  const Refiner* refiner = problem_->refiner();
  return refiner != nullptr ? std::optional(refiner->summary()) : std::nullopt;
}

void Session::describe(Report& report) const {
  report.on_gpu = executor().is_gpu();
  report.device_name = device_name_;
  report.device_note = device_.fallback_reason;
  const Network* network = executor().network();
  report.ranks = network != nullptr ? network->count() : 1;
  report.network = network != nullptr ? network->describe() : "";
  report.mode = report.on_gpu
                    ? name_in(mode_names, network != nullptr ? network->mode_for(options_.mode) : options_.mode)
                    : "cpu";
  report.managed = report.on_gpu && memory_ == MemoryKind::managed;
  report.method = name_of(solver_.options().method);
  report.preconditioner = name_of(solver_.options().preconditioner);
  report.stopping = solver_.attempt().criteria();
  report.choice = solver_.has_operator() ? solver_.reason() : "";
  report.sealed_regions = solver_.sealed_regions();
  report.hierarchy = solver_.algebraic_levels();
  if (problem_) problem_->describe(report);
  if (report.spmv && solver_.options().reproducible) report.spmv = name_in(spmv_names, Spmv::fused);
}

void Session::add_totals(Report& report) const {
  const std::size_t peak = executor().peak_bytes();
  report.memory_bytes =
      std::max(report.memory_bytes, device_.ranks ? std::ranges::max(device_.ranks->gather(peak)) : peak);
  report.graph += solver_.graph_counts();
  report.graph += earlier_problems_graphs_;
  if (problem_) report.graph += problem_->graph_counts();
}

}  // namespace graphsolve
