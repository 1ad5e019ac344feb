#pragma once

#include "solver/amr/composite_system.hpp"
#include "solver/study/config/options.hpp"
#include "solver/operators/grid/grid_operator.hpp"
#include "solver/krylov/preconditioner.hpp"
#include "solver/operators/csr/csr_operator.hpp"

namespace graphsolve {

/// An operator, with what else is known about it.
struct OperatorSource {
  const LinearOperator* a = nullptr;
  /// At most one is set.
  const CsrOperator* matrix = nullptr;
  const GridOperator* grid = nullptr;
  const CompositeSystem* mesh = nullptr;
};

/// Holds the preconditioner that some options ask for, and reuses what it can of the one before.
class PreconditionerSlot {
 public:
  explicit PreconditionerSlot(Executor& executor) : executor_(executor) {}

  /// The options hold no `automatic`. Unless `reuse` is `rebuild`, a matrix must have the last one's pattern.
  void update(const OperatorSource& source, const SolverOptions& options, Reuse reuse);
  /// Frees a preconditioner that points into a matrix.
  void forget_pattern();

  const Preconditioner& get() const { return *preconditioner_; }

 private:
  /// The present preconditioner if it is a P; otherwise a new one, which replaces it.
  template <class P, class... Arguments>
  P& reuse_or_make(Arguments&... arguments);
  void update_from_entries(const CsrOperator& a, const SolverOptions& options, Reuse reuse);

  Executor& executor_;
  /// A grid's entries, and the matrix that borrows them.
  GridEntries entries_;
  std::unique_ptr<CsrOperator> assembled_;
  std::unique_ptr<Preconditioner> preconditioner_;
  /// Set while the preconditioner is one that was built from entries.
  std::optional<std::tuple<PreconditionerKind, Precision, AmgOptions>> built_with_;
};

}  // namespace graphsolve
