#include "solver/study/study_run.hpp"

#include <fmt/format.h>

#include "graphs/cpu/cpu_executor.hpp"
#include "solver/study/assessment.hpp"
#include "solver/study/memory_estimate.hpp"
#include "solver/study/outputs.hpp"
#include "solver/study/timing.hpp"

namespace graphsolve {
namespace {

/// Reads every point before the first solve, so that a mistake in the last is found at once.
Config read_all_points(ConfigFile& file) {
  for (Count index = file.point_count() - 1; index > 0; --index) file.point(index);
  return file.point(0);
}

std::string context_of(const SolveRecord& solve) {
  std::string context;
  for (const auto& [key, value] : solve.point) context += fmt::format("{} = {}: ", key, value);
  return solve.column ? fmt::format("{}column {}: ", context, *solve.column) : context;
}

class StudyRun {
 public:
  StudyRun(ConfigFile& file, const StudyOptions& options, std::shared_ptr<Communicator> ranks)
      : file_(file),
        options_(options),
        ranks_(std::move(ranks)),
        meter_(options.show_progress),
        config_(read()),
        outputs_(config_.output, options.graph_file, report_, ranks_.get()) {
    if (ranks_)
      ranks_->require_same(fmt::format("verify: {}\nrepeat: {}\n{}{}", options.verify, options.repeat,
                                       file.to_yaml(), file.checksums()));
    outputs_.check(file.inputs());
    report_.name = file.name();
    report_.time_ms.read = watch_.milliseconds();
    report_.has_series = file.has_sweep() || config_.time || config_.refinement;
  }

  Report run() {
    meter_.announce("setting up");
    const std::exception_ptr failure = attempt(ranks_.get(), [&] {
      for (Count index = 0; index < file_.point_count() && (index == 0 || !stop_requested()); ++index)
        solve_point(index);
    });
    try {
      if (failure) std::rethrow_exception(failure);
    } catch (const Abandoned&) {
      salvage();
      outputs_.require_success();
      return std::move(report_);
    } catch (const InputError& error) {
      salvage_before(error);
      throw;
    } catch (const OutOfMemory& error) {
      salvage_before(error);
      throw;
    }
    if (stop_requested() && is_success(report_.status)) report_.status = Status::interrupted;
    say_how_to_continue();
    meter_.announce("writing");
    outputs_.write_solutions(session_.get());
    outputs_.write_system_and_graph(*session_);
    finish_report();
    outputs_.require_success();
    return std::move(report_);
  }

 private:
  bool stop_requested() const {
    return on_any_rank(ranks_.get(), options_.stop_request != nullptr && options_.stop_request->load());
  }
  Count passes() const { return options_.repeat + (options_.verify ? 2 : 1); }

  Config read() {
    meter_.announce("reading");
    file_.read_for(ranks_ ? ranks_->rank() : 0, ranks_ ? ranks_->count() : 0);
    return read_all_points(file_);
  }

  void solve_point(Count index) {
    keep_result();
    point_ = index;
    meter_.begin_point(index, file_.point_count());
    if (index > 0) {
      const Stopwatch reading;
      config_ = file_.point(index);
      report_.time_ms.read += reading.milliseconds();
    }
    for (const std::string& warning : config_.warnings) report_.warn(warning);
    if (config_.time) config_.time->steps_before = outputs_.resume(config_, number_of_point());
    if (config_.time && ranks_) config_.time->steps_before = ranks_->gather(config_.time->steps_before).front();
    if (!session_ || !session_->suits(config_)) {
      if (session_) session_->add_totals(report_);
      session_.reset();
      session_ = std::make_unique<Session>(
          config_,
          SessionHooks{options_.stop_request, index == 0 ? options_.before_first_solve : nullptr,
                       [this] { return !report_.solves.empty(); }, &meter_, [this] { keep_result(); }},
          ranks_);
    }
    session_->load(config_, report_.time_ms);
    report_.has_series = report_.has_series || session_->problem().right_hand_sides() > 1;
    solve_and_record(index);
    if (config_.time || !config_.refinement) measure_error();
    describe_last_solve();
    holds_result_ = true;  // A last regrid, which changed nothing, may have cleared the flag.
    record_refinement();
    end_point();
    if (!config_.time) outputs_.write_snapshot(*session_, number_of_point(), 0);
    if (options_.verify && !stop_requested()) verify();
  }

  void describe_last_solve() {
    session_->describe(report_);
    report_.refinement = session_->refinement();
    report_.error_tolerance = config_.refinement ? config_.refinement->tolerance : 0;
    report_.residual_history = session_->solver().residual_history();
  }

  void end_point() {
    if (std::exchange(report_.solves.back().ends_point, true)) return;
    outputs_.keep_history(point_, stop_requested() ? point_ + 1 : file_.point_count());
  }

  /// Saves the result, before x is overwritten by work that may not finish.
  void keep_result() {
    if (!std::exchange(holds_result_, false)) return;
    describe_last_solve();
    outputs_.keep_solution(*session_);
  }

  /// Sampling the exact solution can take longer than a stop should.
  void measure_error() {
    SolveRecord& last = report_.solves.back();
    try {
      session_->executor().run_unless_stopped(
          [&] { last.error = session_->problem().measure_error(last.t.value_or(0)); });
    } catch (const Abandoned&) {
      last.error.reset();
    }
  }

  /// With repeats, the last pass is the one recorded, and the first is a warm-up.
  void solve_and_record(Count index) {
    std::vector<double> solve_times;
    for (int pass = 0; pass <= options_.repeat; ++pass) {
      const bool is_last = pass == options_.repeat || stop_requested();
      meter_.begin_pass(pass, passes(), options_.repeat > 0 ? fmt::format("run {}", pass + 1) : "");
      // A repeat would otherwise start from its own answer.
      if (options_.repeat > 0) session_->restart_extrapolation();
      Timings times;
      Count step = config_.time ? config_.time->steps_before : 0;
      session_->solve(config_, times, [&](const SolveResult& result, std::optional<double> t) {
        record_fallbacks();
        if (is_last) record(result, t, index, ++step);
      });
      if (pass == 0) {
        report_.time_ms.setup += times.setup;
        report_.time_ms.regrid += times.regrid;
      }
      if (pass > 0 || is_last) solve_times.push_back(times.solve);
      if (is_last) break;
    }
    report_.time_ms.solve += median(solve_times);
    for (const std::string& note : std::exchange(notes_, {})) report_.warn(note);
  }

  void record(const SolveResult& result, std::optional<double> t, Count index, Count step) {
    holds_result_ = true;
    SolveRecord solve{
        result.status, result.iterations, result.relative_residual, {}, t, file_.describe_point(index)};
    const std::optional<RefinementSummary> refinement = session_->refinement();
    solve.cells = refinement ? refinement->cells : session_->problem().linear_operator().layout().global_size();
    if (refinement) solve.levels = refinement->levels;
    if (refinement && !t) solve.estimated_error = refinement->estimated_error;
    if (session_->problem().right_hand_sides() > 1) solve.column = step;
    // Of a steady problem's meshes only the last matters.
    if (refinement && !t) notes_.clear();
    // A long run at the rounding floor needs saying once.
    const bool said_before =
        t && result.status == Status::rounding_limit && report_.status != Status::converged;
    for (const std::string& text : session_->solver().remarks_on(result)) {
      if (said_before) break;
      if (t) {
        report_.warn(fmt::format("{}t = {:.6g}: {}", context_of(solve), *t, text));
      } else {
        notes_.push_back(context_of(solve) + text);
      }
    }
    report_.add(std::move(solve));
    if (refinement && !t) measure_error();
    if (t && result.status != Status::interrupted) outputs_.write_snapshot(*session_, number_of_point(), step);
  }

  void record_fallbacks() {
    for (const FailedAttempt& failed : session_->solver().failed_attempts()) {
      report_.fallbacks.push_back({std::string(name_of(failed.options.method)),
                                   std::string(name_of(failed.options.preconditioner)), failed.result});
    }
    if (!session_->solver().failed_attempts().empty())
      report_.warn("fell back to " + session_->solver().describe_choice());
  }

  void record_refinement() {
    const std::optional<RefinementSummary>& refinement = report_.refinement;
    if (!refinement || !config_.refinement) return;
    if (refinement->limit != RefinementLimit::none && is_success(report_.status))
      report_.status = Status::refinement_limit;
    const std::string text = explain(*refinement, *config_.refinement);
    if (!text.empty()) report_.warn(context_of(report_.solves.back()) + text);
  }

  Count number_of_point() const { return file_.has_sweep() ? point_ + 1 : 0; }

  void verify() {
    if (!cpu_session_) {
      Config on_cpu;
      on_cpu.solver.device = Device::cpu(config_.solver.device.threads);
      cpu_session_ = std::make_unique<Session>(
          on_cpu, SessionHooks{options_.stop_request, {}, [] { return true; }, &meter_}, ranks_);
    }
    meter_.begin_pass(passes() - 1, passes(), "verifying");
    Timings untimed;
    SolveResult last;
    try {
      cpu_session_->load(config_, untimed);
      cpu_session_->solve(config_, untimed, [&](const SolveResult& result, auto /*t*/) { last = result; });
    } catch (const Abandoned&) {
      return;
    }
    if (stop_requested()) return;
    PatchField ours = session_->problem().solution_on_mesh();
    PatchField reference = cpu_session_->problem().solution_on_mesh();
    if (const GridProblem* problem = session_->problem().grid_problem();
        problem != nullptr && ours.patches != reference.patches) {
      report_.warn("--verify: the CPU built another mesh, so means over the root cells are compared");
      for (PatchField* field : {&ours, &reference})
        field->values = root_means(problem->grid, field->patches, field->values);
    }
    const Verification found = compare(ours.values, reference.values, last);
    if (!report_.verification || !(found.relative_difference <= report_.verification->relative_difference)) {
      report_.verification = found;
    }
    if (found.status != report_.solves.back().status) {
      report_.warn(fmt::format("--verify: the CPU ended with status {}", name_of(found.status)));
    }
  }

  void say_how_to_continue() {
    const std::optional<double> t = report_.solves.back().t;
    if (!t || report_.status != Status::interrupted || config_.output.solutions.empty()) return;
    report_.warn(
        fmt::format("the solution is that of the last finished step; to continue, give it as time.initial with "
                    "time.start: {}",
                    *t));
  }

  /// A field can turn bad late in a long run, or a late sweep point be too large. The solves before it are
  /// good.
  void salvage_before(const Error& error) {
    report_.warn(error.what());
    if (!report_.solves.empty()) salvage();
  }

  /// Writes the solves that came before a set-up that did not finish.
  void salvage() {
    if (is_success(report_.status)) report_.status = Status::interrupted;
    say_how_to_continue();
    meter_.announce("writing");
    if (holds_result_) describe_last_solve();
    end_point();
    outputs_.write_solutions(holds_result_ ? session_.get() : nullptr);
    finish_report();
  }

  void finish_report() {
    if (session_) session_->add_totals(report_);
    if (config_.expect) report_.missed_expectations = missed_expectations(*config_.expect, report_);
    report_.time_ms.total = watch_.milliseconds();
    outputs_.write_reports([this] { return file_.to_yaml(); });
  }

  Stopwatch watch_;
  ConfigFile& file_;
  const StudyOptions& options_;
  std::shared_ptr<Communicator> ranks_;
  ProgressMeter meter_;
  Config config_;
  Count point_ = 0;
  Report report_;
  Outputs outputs_;
  std::unique_ptr<Session> session_, cpu_session_;
  /// Whether x is the solution of the last recorded solve.
  bool holds_result_ = false;
  /// Warnings about the last solve, which a further one may replace.
  std::vector<std::string> notes_;
};

}  // namespace

CheckedStudy check_study(ConfigFile& file, const StudyOptions& options) {
  file.read_for(0, 0);
  Report report;
  const Outputs outputs(read_all_points(file).output, options.graph_file, report);
  outputs.check(file.inputs());

  std::size_t most_bytes = 0;
  const auto cpu = make_cpu_executor();
  for (Count index = 0; index < file.point_count(); ++index) {
    Config config = file.point(index);
    const std::size_t bytes = estimate_memory(config, *cpu);
    most_bytes = std::max(most_bytes, bytes);
    for (const std::string& warning : config.warnings) report.warn(warning);
    if (bytes > cpu->free_bytes() / 2) {
      report.warn("the problem is too large for its fields' values to be checked in host memory");
      continue;
    }
    config.refinement.reset();  // Fields are checked on the root grid.
    const auto problem = load_problem(*cpu, config);
    problem->reset_solution();
    if (config.time) problem->system()->compute_rhs(problem->b());
  }
  return {most_bytes, report.warnings};
}

Report run_study(ConfigFile& file, const StudyOptions& options, const std::shared_ptr<Communicator>& ranks) {
  // The run lasts until all ranks know of a failure, because closing NCCL waits for the others.
  std::optional<StudyRun> run;
  Report report;
  together(ranks.get(), [&] { report = run.emplace(file, options, ranks).run(); });
  return report;
}

}  // namespace graphsolve
