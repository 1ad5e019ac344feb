#include "solver/api/linear_solver.hpp"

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
  if (options.method != Method::cg) {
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
    : executor_(executor), runner_(executor.make_runner(run)) {}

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
  a_ = nullptr;
  recorded_for_.reset();
  const SolverOptions before = std::exchange(options_, resolved(options, refresh_multigrid != nullptr));
  if (!method_ || before.method != options_.method || before.relaxation != options_.relaxation) {
    method_.reset();
    method_ = make_method();
  }
  method_->fit(a.space());
  if (uses_multigrid(options_)) {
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

void LinearSolver::prepare(View<const double> b, View<double> x) {
  if (a_ == nullptr) throw InputError("the solver has no operator; call set_operator first");
  if (recorded_for_ == std::pair(b, x)) return;
  recorded_for_.reset();
  Recorder rec;
  method_->record(rec, {*a_, *preconditioner_, b, x}, options_.stopping);
  program_ = rec.finish();
  runner_->load(program_);
  recorded_for_ = {b, x};
}

SolveResult LinearSolver::solve(View<const double> b, View<double> x) {
  prepare(b, x);
  runner_->run();
  return method_->result();
}

}  // namespace graphsolve
