#pragma once

#include <optional>

#include "solver/amr/composite_system.hpp"
#include "solver/config/options.hpp"
#include "solver/grid/grid_operator.hpp"
#include "solver/iterative/iterative_method.hpp"

namespace graphsolve {

/// Replaces `automatic` with what it means for this kind of operator.
SolverOptions resolved(SolverOptions options, bool on_grid);

/// Both take resolved options.
bool uses_multigrid(const SolverOptions& options);
bool uses_diagonal(const SolverOptions& options);

/// Solves Ax = b again and again with one graph, which is patched when the operator, the options or the
/// vectors change.
class LinearSolver {
 public:
  explicit LinearSolver(Executor& executor, const RunOptions& run = {});

  /// The operator must outlive the solves. Call again after it has changed; storage is reused where it fits.
  void set_operator(const LinearOperator& a, const SolverOptions& options);
  void set_operator(const GridOperator& a, const SolverOptions& options);
  void set_operator(const CompositeSystem& a, const SolverOptions& options);

  /// Builds or patches the graph. `solve` does so itself when needed; this moves the cost out of it.
  void prepare(View<const double> b, View<double> x);

  /// Starts from the values in x, and waits.
  SolveResult solve(View<const double> b, View<double> x);

  /// With `automatic` resolved.
  const SolverOptions& options() const { return options_; }
  std::vector<double> residual_history() const { return method_->residual_history(); }
  const GraphCounts& graph_counts() const { return runner_->counts(); }
  const Program& program() const { return program_; }

 private:
  /// `refresh_multigrid` is empty for an operator that has no geometry.
  void configure(const LinearOperator& a, const SolverOptions& options,
                 const std::function<void()>& refresh_multigrid);
  std::unique_ptr<IterativeMethod> make_method() const;

  Executor& executor_;
  const LinearOperator* a_ = nullptr;
  SolverOptions options_;
  std::unique_ptr<Preconditioner> preconditioner_;
  std::unique_ptr<IterativeMethod> method_;
  Program program_;
  std::optional<std::pair<View<const double>, View<double>>> recorded_for_;
  std::unique_ptr<Runner> runner_;
};

}  // namespace graphsolve
