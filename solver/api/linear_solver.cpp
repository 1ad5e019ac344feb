#include "solver/api/linear_solver.hpp"

#include "graphs/core/phase.hpp"
#include "solver/amr/composite_multigrid.hpp"
#include "solver/iterative/conjugate_gradient.hpp"
#include "solver/iterative/weighted_jacobi.hpp"
#include "solver/multigrid/geometric_multigrid.hpp"

namespace graphsolve {
namespace {

/// The preconditioner in `slot` if it is a P; otherwise a new one, which replaces it.
template <class P, class... Arguments>
P& reuse_or_make(std::unique_ptr<Preconditioner>& slot, Arguments&... arguments) {
  if (dynamic_cast<P*>(slot.get()) == nullptr) {
    slot.reset();
    slot = std::make_unique<P>(arguments...);
  }
  return static_cast<P&>(*slot);
}

}  // namespace

SolverOptions resolved(SolverOptions options, bool on_grid) {
  if (options.method == Method::automatic) options.method = Method::cg;
  if (options.method != Method::cg || options.custom_preconditioner) {
    options.preconditioner = PreconditionerKind::none;
  } else if (options.preconditioner == PreconditionerKind::automatic) {
    options.preconditioner = on_grid ? PreconditionerKind::multigrid : PreconditionerKind::jacobi;
  }
  return options;
}

bool uses_multigrid(const SolverOptions& options) {
  return options.method == Method::multigrid || options.preconditioner == PreconditionerKind::multigrid;
}

bool uses_diagonal(const SolverOptions& options) {
  return options.method == Method::jacobi || options.preconditioner == PreconditionerKind::jacobi;
}

LinearSolver::LinearSolver(Executor& executor, const RunOptions& run)
    : executor_(executor),
      result_(executor, std::vector<SolveResult>(1)),
      host_result_(executor, 1, MemoryKind::pinned),
      revision_(executor, std::vector<Revision>(1)),
      runner_(executor.make_runner(run)) {
  *host_result_.data() = {};
}

void LinearSolver::set_operator(const LinearOperator& a, const SolverOptions& options) {
  configure(a, options, {});
}

void LinearSolver::set_operator(const GridOperator& a, const SolverOptions& options) {
  configure(a.linear_operator(), options, [&] {
    reuse_or_make<GeometricMultigrid>(preconditioner_, executor_).refresh(a, options.precision);
  });
}

void LinearSolver::set_operator(const CompositeSystem& a, const SolverOptions& options) {
  configure(a.linear_operator(), options,
            [&] { reuse_or_make<CompositeMultigrid>(preconditioner_, executor_).refresh(a); });
}

void LinearSolver::configure(const LinearOperator& a, const SolverOptions& options,
                             const std::function<void()>& refresh_multigrid) {
  forget_operator();
  const SolverOptions before = std::exchange(options_, resolved(options, refresh_multigrid != nullptr));
  if (!method_ || before.method != options_.method || before.relaxation != options_.relaxation) {
    method_.reset();
    method_ = make_method();
  }
  method_->set_criteria(options_.stopping);
  method_->fit(a.space());
  if (options_.custom_preconditioner) {
    reuse_or_make<CustomPreconditioner>(preconditioner_, executor_).refresh(a, options_.custom_preconditioner);
  } else if (uses_multigrid(options_)) {
    if (!refresh_multigrid) throw InputError("geometric multigrid needs a grid operator");
    refresh_multigrid();
  } else if (uses_diagonal(options_)) {
    reuse_or_make<JacobiPreconditioner>(preconditioner_, executor_).refresh(a);
  } else {
    reuse_or_make<IdentityPreconditioner>(preconditioner_);
  }
  a_ = &a;
}

std::unique_ptr<IterativeMethod> LinearSolver::make_method() const {
  if (options_.method == Method::jacobi)
    return std::make_unique<WeightedJacobi>(executor_, options_.relaxation);
  // Multigrid alone is CG with β = 0. The step length keeps a cycle that overshoots from diverging.
  return std::make_unique<ConjugateGradient>(executor_, /*conjugate=*/options_.method == Method::cg);
}

void LinearSolver::forget_operator() {
  a_ = nullptr;
  recorded_for_.reset();
}

void LinearSolver::record(Recorder& rec, const SolveVectors& vectors) const {
  if (a_ == nullptr)
    throw InputError("the solver has no matrix, because its last update failed; update it again");
  if (a_->space().arrays != nullptr) rec.expect_other_extents();
  const auto copy = [&](const std::optional<CopyCells>& cells) {
    if (cells) rec.run(vectors.extent, *cells);
  };
  copy(vectors.load_b);
  copy(vectors.load_x);
  method_->record(rec, {*a_, *preconditioner_, vectors.b, vectors.x, result_.data()});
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
  prepare(vectors);
  try {
    runner_->run();
  } catch (...) {
    *host_result_
         .data() = {};  // A user's function has thrown, and x is no longer what the last result describes.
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

GraphCounts LinearSolver::graph_counts() const {
  return GraphCounts(runner_->counts()) += counts_in_callers_graphs_;
}

}  // namespace graphsolve
