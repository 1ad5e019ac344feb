#pragma once

#include <optional>

#include "solver/engine/method_choice.hpp"
#include "solver/engine/preconditioner_slot.hpp"
#include "solver/krylov/iterative_method.hpp"
#include "solver/engine/revision_kernels.hpp"
#include "solver/linalg/traits_kernels.hpp"
#include "solver/linalg/vector_kernels.hpp"
#include "solver/preconditioners/amg/level_size.hpp"
#include "solver/preconditioners/amg/reordering.hpp"

namespace graphsolve {

struct FailedAttempt {
  SolverOptions options;
  SolveResult result;
};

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
  /// Unless `reuse` is `rebuild`, `a` is the last call's matrix, and an automatic choice stands.
  void set_operator(const CsrOperator& a, const SolverOptions& options, Reuse reuse = Reuse::rebuild);

  /// Until the next `set_operator`, solves are refused.
  void forget_operator();
  /// Also frees what was built from a matrix's entries.
  void forget_matrix();
  bool has_operator() const { return source_.a != nullptr; }

  /// Builds or patches the graph. `solve` does so itself when needed; this moves the cost out of it.
  void prepare(const SolveVectors& vectors);
  void prepare(View<const double> b, View<double> x) { prepare({b, x}); }

  /// Starts from the values in x, and waits. If an automatic choice fails, the next goes on from the best x,
  /// and stays for later solves unless all have failed.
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
  std::vector<double> residual_history() const {
    return method_ ? method_->residual_history(result().iterations) : std::vector<double>();
  }

  /// With `automatic` resolved.
  const SolverOptions& options() const { return options_; }
  /// Why `automatic` came to these options. Empty if there was nothing to choose.
  std::string reason() const;
  std::string describe_choice() const;
  /// What a person should be told about a result of this solver.
  std::vector<std::string> remarks_on(const SolveResult& result) const;
  /// Those that the last `solve` gave up.
  const std::vector<FailedAttempt>& failed_attempts() const { return failed_; }
  /// Empty unless the preconditioner is AMG.
  std::vector<LevelSize> algebraic_levels() const;
  bool is_reordered() const { return reordered_ != nullptr; }
  GraphCounts graph_counts() const;
  const Program& program() const { return program_; }

 private:
  void configure(const OperatorSource& source, Choice choice);
  /// True if it has made a reordered copy.
  bool choose_order(const CsrOperator& a);
  void switch_to(std::size_t attempt);
  void activate(const OperatorSource& source, Reuse reuse);
  SolveResult run(const SolveVectors& vectors);
  double measure_scaled_residual(const SolveVectors& vectors) const;
  std::unique_ptr<IterativeMethod> make_method() const;
  SolveVectors as_solved(const SolveVectors& vectors) const;
  void record(Recorder& rec, const SolveVectors& vectors) const;

  Executor& executor_;
  OperatorSource source_;
  /// Those that the choice for a matrix rests on, which are not renewed with its values.
  std::optional<MatrixTraits> traits_;
  Choice choice_;
  std::size_t attempt_ = 0;
  bool all_attempts_failed_ = false;
  std::vector<FailedAttempt> failed_;
  /// What ended the attempts before the present one.
  std::string setbacks_;
  SolverOptions options_;
  bool may_reorder_ = false;
  /// If set, this is the system that is solved.
  std::unique_ptr<ReorderedSystem> reordered_;
  PreconditionerSlot preconditioner_;
  std::unique_ptr<IterativeMethod> method_;
  Program program_;
  std::optional<SolveVectors> recorded_for_;
  Buffer<SolveResult> result_, host_result_;
  /// Set if the rows of the matrix differ much in scale.
  std::optional<HostReduction<ScaledNorms>> scaled_norms_;
  Buffer<Revision> revision_;
  Count revision_number_ = 0;
  GraphCounts counts_in_callers_graphs_;
  std::unique_ptr<Runner> runner_;
};

}  // namespace graphsolve
