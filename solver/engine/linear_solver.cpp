#include "solver/engine/linear_solver.hpp"

#include "solver/amr/composite_system.hpp"
#include "solver/engine/diagnosis.hpp"
#include "solver/engine/option_rules.hpp"
#include "solver/engine/rank_rules.hpp"
#include "solver/preconditioners/direct/direct_solve.hpp"

namespace graphsolve {
namespace {

/// The history ends after a million iterations.
Count history_size(const Options& options) { return std::min<Count>(options.max_iterations, 1'000'000) + 1; }

}  // namespace

LinearSolver::LinearSolver(Executor& executor, const RunOptions& run)
    : executor_(executor),
      extrapolation_(executor),
      verdict_(executor, std::vector<Verdict>(1)),
      outcome_(executor, std::vector<Outcome>(1)),
      host_outcome_(executor, 1, MemoryKind::pinned),
      callers_graphs_(executor, {&outcome_.data()->result, &host_outcome_.data()->result}),
      graphs_(executor, run),
      run_(run) {
  *host_outcome_.data() = {};
}

double LinearSolver::bytes(const SystemShape& shape, const Options& attempt, Multigrid multigrid) {
  return Plan::bytes(shape, attempt, multigrid) + Extrapolation::bytes(shape.rows, attempt.extrapolation) +
         vector_bytes(1, history_size(attempt));
}

void LinearSolver::set_operator(const LinearOperator& a, const Options& options, double first_reduction) {
  // The old plan may point to an operator that is gone, so it must not survive a failure.
  std::unique_ptr<Plan> spare = std::move(plan_);
  const auto* matrix = dynamic_cast<const CsrOperator*>(&a);
  traits_ = matrix != nullptr ? std::optional(matrix->traits()) : std::nullopt;
  nearly_sealed_ = matrix != nullptr ? matrix->find_nearly_sealed() : NearlySealed();
  Fallback fallback(choose(a, options, first_reduction));
  accept_values();
  plan_ = std::move(spare);
  replace_plan(a, std::move(fallback), false);
  asked_ = options;
  has_new_values_ = was_singular_ = false;
}

void LinearSolver::set_options(const LinearOperator& a, const Options& options, double first_reduction) {
  replace_plan(a, Fallback(choose(a, options, first_reduction), fallback_), verdict().usable != 0);
  asked_ = options;
  accept_values();
}

void LinearSolver::host(int graphs, VectorFunction observer) {
  // A solve with more iterations takes so long that a further copy does not count.
  constexpr Count short_history = 256;
  host_history_.ensure_size(executor_, short_history, MemoryKind::pinned);
  graphs_.keep_for_each_shape(graphs);
  observer_ = std::move(observer);
}

void LinearSolver::require_usable_values() const {
  // Some values are bad only for some preconditioners, and a new one looks for itself.
  if (const Verdict last = verdict(); last.usable == 0 && !last.fault.depends_on_options())
    throw InputError(describe(last.fault));
}

void LinearSolver::keep_plan_unless(const std::function<void()>& change) {
  const std::array kept_verdict{verdict()};
  const std::pair kept_findings(traits_, nearly_sealed_);
  std::unique_ptr<Plan> kept = std::move(plan_);
  if (const std::exception_ptr error = graphsolve::attempt(ranks(), change)) {
    plan_.reset();
    std::tie(traits_, nearly_sealed_) = kept_findings;
    verdict_.upload(kept_verdict);
    fit_records(kept->matrix(), options());
    kept->renew_serial();
    plan_ = std::move(kept);
    std::rethrow_exception(error);
  }
}

void LinearSolver::follow_values(Reuse reuse, bool values_moved) {
  std::unique_ptr<Plan> refreshed = std::move(plan_);
  // What was built from bad values cannot be kept.
  refreshed->refresh(verdict().usable != 0 ? reuse : Reuse::refresh);
  accept_values();
  if (const auto* matrix = dynamic_cast<const CsrOperator*>(&refreshed->matrix()))
    nearly_sealed_ = matrix->find_nearly_sealed();
  has_new_values_ = true;
  was_singular_ = false;
  plan_ = std::move(refreshed);
  if (values_moved) plan_->renew_serial();
}

void LinearSolver::accept_values() {
  if (has_enqueued_updates_) run_now(executor_, {}, ResetVerdict{verdict_.data()});
}

Choice LinearSolver::choose(const LinearOperator& a, const Options& options, double first_reduction) const {
  validate(options);
  if (a.layout().share != nullptr) require_shareable(options, a.layout());
  Choice choice;
  if (const auto* grid = dynamic_cast<const StencilOperator*>(&a)) {
    choice = choose_for_grid(options, *grid);
  } else if (dynamic_cast<const CompositeSystem*>(&a) != nullptr) {
    choice = choose_for_mesh(options, a.size());
  } else if (const auto* matrix = dynamic_cast<const CsrOperator*>(&a); matrix != nullptr && traits_) {
    choice = choose_for_matrix(options, *traits_, find_openings(options, *matrix, *traits_));
  } else {
    choice = choose_for_operator(options, a.has_diagonal());
  }
  for (Attempt& attempt : choice.attempts) attempt.first_reduction = first_reduction;
  return choice;
}

void LinearSolver::replace_plan(const LinearOperator& a, Fallback fallback, bool same_values) {
  const Attempt& next = fallback.attempt();
  auto plan = std::make_unique<Plan>(a, next, std::move(plan_), same_values);
  fit_records(a, next.options);
  fallback_ = std::move(fallback);
  plan_ = std::move(plan);
}

void LinearSolver::fit_records(const LinearOperator& a, const Options& next) {
  extrapolation_.plan(a.layout(), next.extrapolation);
  if (next.method != options().method || history_size(next) != history_.size())
    host_outcome_.data()->history_length = 0;
  history_.ensure_size(executor_, history_size(next));
}

void LinearSolver::switch_to(Fallback next, bool same_values) {
  const LinearOperator& a = plan().matrix();
  outdate_captures();
  const Fallback present = fallback_;
  const std::exception_ptr error =
      graphsolve::attempt(ranks(), [&] { replace_plan(a, std::move(next), same_values); });
  if (!has_failed_with<Error>(error)) return;
  // Only some ranks may still have a plan, and all must take the same steps.
  plan_.reset();
  replace_plan(a, present, true);
  std::rethrow_exception(error);
}

const Plan& LinearSolver::plan() const {
  if (!plan_) throw InputError("the solver has no matrix, because its last update failed; update it again");
  return *plan_;
}

void LinearSolver::record_solve(Recorder& rec, const SolveVectors& vectors) {
  const Layout& layout = plan().matrix().layout();
  const Selection box = layout.own_box();
  if (plan().borrows_spare() && !vectors.spare) spare_.ensure_size(executor_, box.counts.cells());
  const BoxView<double> own_spare(spare_.data(), box, layout.lattice.extent());
  if (ranks() != nullptr) ranks()->require_same(vectors.rounds_x ? "x: floats" : "x: doubles");
  plan().record_solve(rec, vectors,
                      {verdict_.data(), outcome_.data(), history_.view(), extrapolation_,
                       vectors.spare.value_or(own_spare), observer_ ? &observer_ : nullptr});
}

Runner& LinearSolver::prepare(const SolveVectors& vectors) {
  return graphs_.runner_for(plan().serial(), vectors, [&] {
    Recorder rec;
    record_solve(rec, vectors);
    rec.copy_to_host(host_outcome_.data(), outcome_.data());
    if (host_history_.size() != 0)
      rec.copy_to_host(host_history_.data(), history_.data(), std::min(host_history_.size(), history_.size()));
    return rec.finish();
  });
}

SolveResult LinearSolver::solve(const SolveVectors& vectors) {
  fallback_.begin_solve();
  // No plan can be made from bad values.
  if (fallback_.is_exhausted() && verdict().usable != 0) switch_to(fallback_.from_the_start());
  run(vectors);
  fall_back(vectors);
  return result();
}

bool LinearSolver::has_remedy(const SolveResult& failure) {
  if (!fallback_.has_remedy(failure)) return false;
  constexpr PreconditionerKind direct = PreconditionerKind::direct;
  if (fallback_.remedy(failure).options.preconditioner == direct && options().preconditioner != direct &&
      !DirectSolve::is_affordable(dynamic_cast<const CsrOperator&>(plan().matrix())))
    fallback_.rule_out(direct);
  return fallback_.has_remedy(failure);
}

void LinearSolver::fall_back(const SolveVectors& vectors) {
  SolveResult found = result();
  was_singular_ = false;
  // No other method would bring x within the range of floats.
  while (outcome().is_due_to_float32 == 0) {
    std::optional<Choice> anew = choose_anew(found);
    if (!anew && !has_remedy(found)) break;
    was_singular_ = plan().finds_singular().value_or(was_singular_);
    const std::exception_ptr error = graphsolve::attempt(ranks(), [&] {
      switch_to(anew ? fallback_.after(found, std::move(*anew)) : fallback_.after(found), !anew);
    });
    if (has_failed_with<OutOfMemory>(error)) {
      // GMRES needs many times a grid's own memory, and the lack of it must not cost the result.
      if (traits_) std::rethrow_exception(error);
      break;
    }
    found = run(vectors.going_on());
  }
  fallback_.end_solve(found);
  if (is_success(found.status))
    host_outcome_.data()->result.scaled_residual = plan().measure_scaled_residual(vectors);
}

std::optional<Choice> LinearSolver::choose_anew(const SolveResult& failure) {
  if (!is_failure_of_method(failure.status) || !traits_ || !(has_new_values_ || has_enqueued_updates_))
    return std::nullopt;
  const auto& matrix = dynamic_cast<const CsrOperator&>(plan().matrix());
  const auto first_method = [&] { return choose(matrix, asked_, 1).attempts.front().options.method; };
  const Method before = first_method();
  traits_ = matrix.traits();
  has_new_values_ = false;
  if (first_method() == before || !std::isfinite(failure.relative_residual)) return std::nullopt;
  return choose(matrix, asked_, attempt().first_reduction);
}

SolveResult LinearSolver::run(const SolveVectors& vectors) {
  Runner& runner = prepare(vectors);
  try {
    runner.run();
  } catch (...) {
    // A user's function has thrown, and x is no longer what the last result describes.
    *host_outcome_.data() = {};
    throw;
  }
  return result();
}

void LinearSolver::add_to_capture(StreamHandle stream, const std::function<SolveVectors()>& vectors) {
  callers_graphs_.add(
      stream, [&](Recorder& rec) { record_solve(rec, vectors()); },
      [&](Recorder& rec) { rec.copy_to_host(host_outcome_.data(), outcome_.data()); });
}

void LinearSolver::enqueue_update(StreamHandle stream) {
  if (!plan().matrix().can_refresh()) {
    throw InputError(
        "enqueue_update cannot wait to copy a pageable host array; give the matrix in device, managed or "
        "pinned memory, or use update");
  }
  if (ranks() != nullptr) ranks()->check_in();
  has_enqueued_updates_ = true;
  enqueue(
      stream, refresh_graphs_, [] { return SolveVectors(); },
      [&](Recorder& rec) {
        record_judged(rec, verdict_.data(),
                      [&](Recorder& into, Verdict* verdict) { plan().record_refresh(into, verdict); });
        if (ranks() != nullptr)
          rec.sum_over(executor_.network(), 1,
                       AgreeOnVerdict{verdict_.data(), ranks()->rank(), ranks()->count()});
      });
}

void LinearSolver::precondition(StreamHandle stream, const std::function<SolveVectors()>& vectors) {
  enqueue(stream, precondition_graphs_, vectors,
          [&](Recorder& rec) { plan().record_precondition(rec, vectors()); });
}

void LinearSolver::enqueue(StreamHandle stream, std::optional<GraphCache>& on_ranks,
                           const std::function<SolveVectors()>& vectors, const CallersGraphs::Record& record) {
  Interop& interop = executor_.interop();
  if (interop.is_capturing(stream)) {
    callers_graphs_.add(stream, record);
    return;
  }
  const auto program = [&] {
    Recorder rec;
    record(rec);
    return rec.finish();
  };
  if (ranks() == nullptr) {
    interop.launch(stream, program());
    return;
  }
  if (!on_ranks) on_ranks.emplace(executor_, run_);
  on_ranks->runner_for(plan().serial(), vectors(), program).enqueue(stream);
}

GraphCounts LinearSolver::graph_counts() const {
  GraphCounts counts = graphs_.counts() += callers_graphs_.counts();
  for (const std::optional<GraphCache>* cache : {&refresh_graphs_, &precondition_graphs_}) {
    if (*cache) counts += (*cache)->counts();
  }
  if (columns_) counts += columns_->graphs.counts();
  return counts;
}

void LinearSolver::reset_result() {
  outcome_.upload(std::array<Outcome, 1>{});
  *host_outcome_.data() = {};
}

std::vector<double> LinearSolver::residual_history() const {
  const Count length = result().status == Status::stale_graph ? 0 : outcome().history_length;
  return to_host(executor_, View<double>{history_.data(), length});
}

std::vector<double> LinearSolver::last_history() const {
  const Count length = outcome().history_length;
  if (length > host_history_.size()) return residual_history();
  return {host_history_.data(), host_history_.data() + length};
}

std::string LinearSolver::reason() const {
  const std::string reason = fallback_.reason();
  return !reason.empty() && plan_ ? reason + plan_->particulars() : reason;
}

std::string LinearSolver::describe_choice() const {
  return name_of(options()) + (reason().empty() ? "" : ", because " + reason());
}

std::vector<std::string> LinearSolver::remarks_on(const SolveResult& result) const {
  return graphsolve::remarks_on(
      result, {options(), outcome(), traits_ && !traits_->symmetric, plan_ ? &plan_->matrix() : nullptr,
               nearly_sealed_, plan_ && plan_->finds_singular().value_or(was_singular_)});
}

}  // namespace graphsolve
