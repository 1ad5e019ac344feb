#pragma once

#include <optional>

#include "solver/amr/composite_system.hpp"
#include "solver/config/options.hpp"
#include "solver/grid/grid_operator.hpp"
#include "solver/iterative/iterative_method.hpp"
#include "solver/iterative/revision_kernels.hpp"
#include "solver/linalg/vector_kernels.hpp"

namespace graphsolve {

/// Replaces `automatic` with what it means for this kind of operator.
SolverOptions resolved(SolverOptions options, bool on_grid);

/// Both take resolved options.
bool uses_multigrid(const SolverOptions& options);
bool uses_diagonal(const SolverOptions& options);

/// The dense b and x of a solve, and the copies that connect them to a caller's arrays inside the graph.
struct SolveVectors {
  View<const double> b;
  View<double> x;
  Extent extent{};
  std::optional<CopyCells> load_b{}, load_x{}, store_x{};

  bool operator==(const SolveVectors&) const = default;
};

/// Solves Ax = b again and again with one graph, which is patched when the operator, the options or the
/// vectors change.
class LinearSolver {
 public:
  explicit LinearSolver(Executor& executor, const RunOptions& run = {});

  /// The operator must outlive the solves. Call again after it has changed; storage is reused where it fits.
  void set_operator(const LinearOperator& a, const SolverOptions& options);
  void set_operator(const GridOperator& a, const SolverOptions& options);
  void set_operator(const CompositeSystem& a, const SolverOptions& options);

  /// Until the next `set_operator`, solves are refused.
  void forget_operator();
  bool has_operator() const { return a_ != nullptr; }

  /// Builds or patches the graph. `solve` does so itself when needed; this moves the cost out of it.
  void prepare(const SolveVectors& vectors);
  void prepare(View<const double> b, View<double> x) { prepare({b, x}); }

  /// Starts from the values in x, and waits.
  SolveResult solve(const SolveVectors& vectors);
  SolveResult solve(View<const double> b, View<double> x) { return solve({b, x}); }

  /// Starts the prepared solve on a caller's stream.
  void enqueue(StreamHandle stream) { runner_->enqueue(stream); }
  /// Adds a solve to a caller's capture. `vectors` may allocate.
  void add_to_capture(StreamHandle stream, const std::function<SolveVectors()>& vectors);
  /// From now on, solves that were added to captures do nothing but report `stale_graph`.
  void outdate_captures();

  /// Of the last solve, once it is done.
  SolveResult result() const { return *host_result_.data(); }
  void forget_result();
  const SolveResult* device_result() const { return result_.data(); }
  std::vector<double> residual_history() const { return method_->residual_history(result().iterations); }

  /// With `automatic` resolved.
  const SolverOptions& options() const { return options_; }
  GraphCounts graph_counts() const;
  const Program& program() const { return program_; }

 private:
  /// `refresh_multigrid` is empty for an operator that has no geometry.
  void configure(const LinearOperator& a, const SolverOptions& options,
                 const std::function<void()>& refresh_multigrid);
  std::unique_ptr<IterativeMethod> make_method() const;
  void record(Recorder& rec, const SolveVectors& vectors) const;

  Executor& executor_;
  const LinearOperator* a_ = nullptr;
  SolverOptions options_;
  std::unique_ptr<Preconditioner> preconditioner_;
  std::unique_ptr<IterativeMethod> method_;
  Program program_;
  std::optional<SolveVectors> recorded_for_;
  Buffer<SolveResult> result_, host_result_;
  Buffer<Revision> revision_;
  Count revision_number_ = 0;
  GraphCounts counts_in_callers_graphs_;
  std::unique_ptr<Runner> runner_;
};

}  // namespace graphsolve
