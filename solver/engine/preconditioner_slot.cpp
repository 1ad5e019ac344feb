#include "solver/engine/preconditioner_slot.hpp"

#include <fmt/format.h>

#include "solver/amr/composite_multigrid.hpp"
#include "solver/engine/method_choice.hpp"
#include "solver/preconditioners/chebyshev.hpp"
#include "solver/preconditioners/incomplete_lu.hpp"
#include "solver/preconditioners/amg/algebraic_multigrid.hpp"
#include "solver/preconditioners/multigrid/geometric_multigrid.hpp"

namespace graphsolve {

template <class P, class... Arguments>
P& PreconditionerSlot::reuse_or_make(Arguments&... arguments) {
  if (dynamic_cast<P*>(preconditioner_.get()) == nullptr) {
    forget_pattern();
    preconditioner_.reset();
    preconditioner_ = std::make_unique<P>(arguments...);
  }
  return static_cast<P&>(*preconditioner_);
}

void PreconditionerSlot::update(const OperatorSource& source, const SolverOptions& options, Reuse reuse) {
  const LinearOperator& a = *source.a;
  if (options.custom_preconditioner) {
    reuse_or_make<CustomPreconditioner>(executor_).refresh(a, options.custom_preconditioner);
  } else if (uses_multigrid(options) && source.grid != nullptr) {
    reuse_or_make<GeometricMultigrid>(executor_).refresh(*source.grid, options.precision);
  } else if (uses_multigrid(options) && source.mesh != nullptr) {
    reuse_or_make<CompositeMultigrid>(executor_).refresh(*source.mesh);
  } else if (uses_multigrid(options)) {
    throw InputError("geometric multigrid needs a grid operator; for a matrix use the preconditioner amg");
  } else if (needs_entries(options) && source.matrix != nullptr) {
    update_from_entries(*source.matrix, options, reuse);
  } else if (needs_entries(options) && source.grid != nullptr) {
    forget_pattern();
    entries_ = source.grid->entries();
    const CsrArrays arrays{a.size(),
                           entries_.offsets.data(),
                           entries_.columns.data(),
                           entries_.values.data(),
                           0,
                           a.has_constant_null_space() ? NullSpace::constant : NullSpace::none};
    assembled_ = std::make_unique<CsrOperator>(executor_, arrays, Spmv::fused);
    update_from_entries(*assembled_, options, Reuse::rebuild);
  } else if (needs_entries(options)) {
    throw InputError(fmt::format("{} needs a matrix's entries, which only CSR arrays and uniform grids have",
                                 name_in(preconditioner_names, options.preconditioner)));
  } else if (options.preconditioner == PreconditionerKind::chebyshev) {
    reuse_or_make<ChebyshevPreconditioner>(executor_).refresh(a, options.chebyshev_degree);
  } else if (uses_diagonal(options)) {
    reuse_or_make<JacobiPreconditioner>(executor_).refresh(a);
  } else {
    reuse_or_make<IdentityPreconditioner>();
  }
}

void PreconditionerSlot::forget_pattern() {
  if (built_with_) preconditioner_.reset();
  built_with_.reset();
  assembled_.reset();
  entries_ = {};
}

void PreconditionerSlot::update_from_entries(const CsrOperator& a, const SolverOptions& options, Reuse reuse) {
  const std::tuple settings{options.preconditioner, options.precision, options.amg};
  if (reuse != Reuse::rebuild && built_with_ == settings) {
    if (reuse == Reuse::refresh) static_cast<MatrixPreconditioner&>(*preconditioner_).refresh(a);
    return;
  }
  built_with_.reset();
  preconditioner_.reset();
  if (options.preconditioner == PreconditionerKind::amg) {
    preconditioner_ = AlgebraicMultigrid::build(executor_, a, options.amg, options.precision);
  } else {
    preconditioner_ = std::make_unique<IncompleteLu>(executor_, a);
  }
  built_with_ = settings;
}

}  // namespace graphsolve
