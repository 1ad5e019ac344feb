#include "solver/engine/linear_solver.hpp"

#include <fmt/format.h>

#include "graphs/core/phase.hpp"
#include "solver/engine/diagnosis.hpp"
#include "solver/krylov/bicgstab.hpp"
#include "solver/krylov/conjugate_gradient.hpp"
#include "solver/krylov/gmres.hpp"
#include "solver/krylov/weighted_jacobi.hpp"
#include "solver/preconditioners/amg/algebraic_multigrid.hpp"

namespace graphsolve {

LinearSolver::LinearSolver(Executor& executor, const RunOptions& run)
    : executor_(executor),
      preconditioner_(executor),
      result_(executor, std::vector<SolveResult>(1)),
      host_result_(executor, 1, MemoryKind::pinned),
      revision_(executor, std::vector<Revision>(1)),
      runner_(executor.make_runner(run)) {
  *host_result_.data() = {};
}

void LinearSolver::set_operator(const LinearOperator& a, const SolverOptions& options) {
  configure({&a}, choose_for_operator(options));
}

void LinearSolver::set_operator(const GridOperator& a, const SolverOptions& options) {
  configure({.a = &a.linear_operator(), .grid = &a}, choose_for_grid(options));
}

void LinearSolver::set_operator(const CompositeSystem& a, const SolverOptions& options) {
  configure({.a = &a.linear_operator(), .mesh = &a}, choose_for_grid(options));
}

void LinearSolver::set_operator(const CsrOperator& a, const SolverOptions& options, Reuse reuse) {
  forget_operator();
  if (reuse == Reuse::rebuild) forget_matrix();
  if (!traits_) traits_ = a.traits();
  constexpr double widest_even_diagonal = 1000;
  if (!scaled_norms_ && traits_->largest_diagonal > widest_even_diagonal * traits_->smallest_diagonal)
    scaled_norms_.emplace(executor_);
  Choice choice = choose_for_matrix(options, *traits_);
  const auto name = [](const SolverOptions& attempt) { return name_of(attempt); };
  if (!std::ranges::equal(choice.attempts, choice_.attempts, {}, name, name)) {
    attempt_ = 0;
    all_attempts_failed_ = false;
  }
  choice_ = std::move(choice);
  const auto activate_on = [&](const CsrOperator& solved) {
    activate({.a = &solved.linear_operator(options.reproducible), .matrix = &solved}, reuse);
  };
  const bool is_new_order = choose_order(a);
  try {
    if (reordered_) reordered_->take_values(a);
    activate_on(reordered_ ? reordered_->matrix() : a);
  } catch (const OutOfMemory&) {
    // The copy only saves time. But reproducible results must not depend on what memory is free.
    if (!is_new_order || options.reproducible) throw;
    preconditioner_.forget_pattern();
    reordered_.reset();
    activate_on(a);
  }
}

bool LinearSolver::choose_order(const CsrOperator& a) {
  // Only AMG passes over the matrix often enough to repay a copy. Blocks, given vectors and cuSPARSE need the
  // caller's order.
  const SolverOptions& first = choice_.attempts.front();
  const bool may_reorder = first.preconditioner == PreconditionerKind::amg && !first.custom_preconditioner &&
                           first.amg.block_size == 1 && !first.amg.near_null && a.has_short_rows() &&
                           (first.reproducible || a.spmv() == Spmv::fused);
  if (may_reorder == may_reorder_) return false;
  std::unique_ptr<ReorderedSystem> next;
  try {
    if (may_reorder) next = ReorderedSystem::try_make(executor_, a);
  } catch (const OutOfMemory&) {
    if (first.reproducible) throw;
  }
  if (next || reordered_) preconditioner_.forget_pattern();
  reordered_ = std::move(next);
  may_reorder_ = may_reorder;
  return reordered_ != nullptr;
}

void LinearSolver::configure(const OperatorSource& source, Choice choice) {
  forget_matrix();
  choice_ = std::move(choice);
  activate(source, Reuse::rebuild);
}

void LinearSolver::switch_to(std::size_t attempt) {
  const OperatorSource source = source_;
  const std::size_t before = std::exchange(attempt_, attempt);
  outdate_captures();
  try {
    activate(source, Reuse::keep);
  } catch (const Error&) {
    attempt_ = before;
    activate(source, Reuse::keep);
    throw;
  }
}

void LinearSolver::activate(const OperatorSource& source, Reuse reuse) {
  forget_operator();
  const SolverOptions before = std::exchange(options_, choice_.attempts.at(attempt_));
  const auto shape = [](const SolverOptions& of) { return std::tuple(of.method, of.relaxation, of.restart); };
  if (shape(before) != shape(options_)) method_.reset();
  // First, so that its temporary memory is free again before the method's vectors are allocated.
  preconditioner_.update(source, options_, reuse);
  if (!method_) method_ = make_method();
  method_->set_criteria(options_.stopping);
  method_->fit(source.a->layout());
  source_ = source;
}

std::unique_ptr<IterativeMethod> LinearSolver::make_method() const {
  switch (options_.method) {
    case Method::jacobi:
      return std::make_unique<WeightedJacobi>(executor_, options_.relaxation);
    case Method::bicgstab:
      return std::make_unique<Bicgstab>(executor_);
    case Method::gmres:
      return std::make_unique<Gmres>(executor_, static_cast<Index>(options_.restart));
    default:
      // Multigrid alone is CG with β = 0. The step length keeps a cycle that overshoots from diverging.
      return std::make_unique<ConjugateGradient>(executor_, /*conjugate=*/options_.method == Method::cg);
  }
}

void LinearSolver::forget_operator() {
  source_ = {};
  recorded_for_.reset();
}

void LinearSolver::forget_matrix() {
  forget_operator();
  preconditioner_.forget_pattern();
  reordered_.reset();
  may_reorder_ = false;
  traits_.reset();
  scaled_norms_.reset();
  attempt_ = 0;
  all_attempts_failed_ = false;
}

SolveVectors LinearSolver::as_solved(const SolveVectors& vectors) const {
  return reordered_ ? SolveVectors{reordered_->b(), reordered_->x()} : vectors;
}

void LinearSolver::record(Recorder& rec, const SolveVectors& vectors) const {
  if (!has_operator())
    throw InputError("the solver has no matrix, because its last update failed; update it again");
  if (source_.a->layout().arrays != nullptr) rec.expect_other_extents();
  if (options_.reproducible) rec.make_reproducible();
  const auto copy = [&](const std::optional<CopyCells>& cells) {
    if (cells) rec.run(vectors.extent, *cells);
  };
  copy(vectors.load_b);
  copy(vectors.load_x);
  if (reordered_) reordered_->record_load(rec, vectors.b, vectors.x);
  const SolveVectors solved = as_solved(vectors);
  method_->record(rec, {*source_.a, preconditioner_.get(), solved.b, solved.x, result_.data()});
  if (reordered_) reordered_->record_store(rec, vectors.x);
  copy(vectors.store_x);
}

void LinearSolver::prepare(const SolveVectors& vectors) {
  if (recorded_for_ == vectors) return;
  const Phase phase("record");
  recorded_for_.reset();
  Recorder rec;
  record(rec, vectors);
  rec.copy_to_host(host_result_.data(), result_.data());
  program_ = rec.finish();
  runner_->load(program_);
  recorded_for_ = vectors;
}

SolveResult LinearSolver::solve(const SolveVectors& vectors) {
  failed_.clear();
  if (has_operator() && std::exchange(all_attempts_failed_, false)) switch_to(0);
  if (attempt_ == 0) setbacks_.clear();
  SolveResult outcome = run(vectors);
  // The caller's b may be its x, and so be overwritten by now.
  SolveVectors going_on = vectors;
  going_on.load_b.reset();
  going_on.load_x.reset();
  while (calls_for_fallback(outcome) && attempt_ + 1 < choice_.attempts.size()) {
    const FailedAttempt failed{options_, outcome};
    switch_to(attempt_ + 1);
    failed_.push_back(failed);
    setbacks_ += fmt::format("{}{} ended with {} after {} iterations", setbacks_.empty() ? "" : ", and ",
                             name_of(failed.options), name_of(outcome.status), outcome.iterations);
    outcome = run(going_on);
  }
  // Then b was probably at fault, and the next deserves the fast method.
  all_attempts_failed_ = !failed_.empty() && !is_success(outcome.status);
  if (is_success(outcome.status))
    host_result_.data()->scaled_residual = measure_scaled_residual(as_solved(vectors));
  return result();
}

double LinearSolver::measure_scaled_residual(const SolveVectors& vectors) const {
  if (!scaled_norms_) return 0;
  const double* mean = source_.a->has_constant_null_space() ? method_->rhs_mean() : nullptr;
  const ScaledNorms norms = (*scaled_norms_)(
      vectors.b.size,
      MeasureScaledResidual{{}, source_.matrix->sparse_rows(), vectors.b.data, mean, vectors.x.data});
  return norms.rhs.value() != 0 ? norms.residual.value() / norms.rhs.value() : 0;
}

SolveResult LinearSolver::run(const SolveVectors& vectors) {
  prepare(vectors);
  try {
    runner_->run();
  } catch (...) {
    // A user's function has thrown, and x is no longer what the last result describes.
    *host_result_.data() = {};
    throw;
  }
  return result();
}

void LinearSolver::forget_result() {
  result_.upload(std::array<SolveResult, 1>{});
  *host_result_.data() = {};
}

void LinearSolver::add_to_capture(StreamHandle stream, const std::function<SolveVectors()>& vectors) {
  executor_.interop().add_to_capture(stream, counts_in_callers_graphs_, [&] {
    const SolveVectors bound = vectors();
    Recorder rec;
    rec.run(CheckRevision{revision_.data(), revision_number_, result_.data()});
    rec.loop_while(&revision_.data()->may_run, [&] {
      record(rec, bound);
      rec.run(EndRun{revision_.data()});
    });
    rec.copy_to_host(host_result_.data(), result_.data());
    Program program = rec.finish();
    // A call that breaks a loop's capture would leave the caller's graph unsafe to destroy. Try it on ours
    // first.
    if (holds_call(program)) prepare(bound);
    return program;
  });
}

void LinearSolver::outdate_captures() { revision_.upload(std::array{Revision{++revision_number_}}); }

std::string LinearSolver::reason() const { return attempt_ == 0 ? choice_.reason : setbacks_; }

std::string LinearSolver::describe_choice() const {
  return name_of(options_) + (reason().empty() ? "" : ", because " + reason());
}

std::vector<std::string> LinearSolver::remarks_on(const SolveResult& result) const {
  return graphsolve::remarks_on(result, options_, traits_ && !traits_->symmetric);
}

std::vector<LevelSize> LinearSolver::algebraic_levels() const {
  const auto* amg = has_operator() ? dynamic_cast<const AlgebraicMultigrid*>(&preconditioner_.get()) : nullptr;
  return amg != nullptr ? amg->sizes() : std::vector<LevelSize>();
}

GraphCounts LinearSolver::graph_counts() const {
  return GraphCounts(runner_->counts()) += counts_in_callers_graphs_;
}

}  // namespace graphsolve
