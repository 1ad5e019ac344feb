#pragma once

#include "solver/engine/callers_graphs.hpp"
#include "solver/engine/column_records.hpp"
#include "solver/engine/fallback.hpp"
#include "solver/engine/graph_cache.hpp"
#include "solver/engine/plan.hpp"
#include "solver/operators/csr/matrix_regions.hpp"

namespace graphsolve {

/// Solves Ax = b again and again. It holds the present plan, and beside it what outlasts a plan: the fallback,
/// the graphs, the last solutions and the last outcome.
class LinearSolver {
 public:
  explicit LinearSolver(Executor& executor, const RunOptions& run = {});

  /// Chooses and plans anew. The operator must outlive the solves; call again after it has been planned again.
  /// If this throws, the solver is left with no plan. `first_reduction` is that of StoppingCriteria.
  void set_operator(const LinearOperator& a, const Options& options, double first_reduction = 1);
  /// Chooses and plans anew for the last operator, whose values are unchanged. A matrix is not judged again,
  /// and what was built from its entries stays if it fits.
  void set_options(const LinearOperator& a, const Options& options, double first_reduction = 1);
  /// Call it after the operator has been given new values in the same structure. `reuse` is not `rebuild`.
  void follow_values(Reuse reuse, bool values_moved = false);
  /// The verdict of the last `enqueue_update`, which alone can leave a bad one behind. Reading it waits for the
  /// device.
  Verdict verdict() const { return has_enqueued_updates_ ? verdict_.download().front() : Verdict(); }
  /// It throws InputError if the operator holds a value that no options would make good.
  void require_usable_values() const;
  /// Calls `change`, which plans anew, and goes back to the present plan if that throws. Both plans are held at
  /// once, so it is for when bad values would not let the present one be made again.
  void keep_plan_unless(const std::function<void()>& change);
  /// Frees the plan. Until the next one, solves are refused.
  void clear() { plan_.reset(); }
  bool has_operator() const { return plan_ != nullptr; }
  /// Later solves are not extrapolated from earlier ones.
  void restart_extrapolation() { extrapolation_.restart(); }
  /// See Solver::Hosting.
  void host(int graphs, VectorFunction observer);
  /// The estimate leaves out b and x.
  static double bytes(const SystemShape& shape, const Options& attempt,
                      Multigrid multigrid = Multigrid::geometric);

  /// Builds or patches the graph. `solve` does so itself when needed; this moves the cost out of it.
  Runner& prepare(const SolveVectors& vectors);
  void prepare(View<const double> b, View<double> x) { prepare({b, x}); }
  /// Starts from the values in x, and waits. If an automatic choice fails, the next goes on from the best x,
  /// and stays for later solves unless all have failed.
  SolveResult solve(const SolveVectors& vectors);
  SolveResult solve(View<const double> b, View<double> x) { return solve({b, x}); }
  /// How many of so many right-hand sides the next `solve_columns` should take. It may allocate.
  int columns_at_once(Count left);
  /// Solves for several right-hand sides in shared passes. Their arrays must lie one after another. `after`
  /// gets the number of each in turn, while that one counts as the last solve.
  void solve_columns(std::span<const SolveVectors> columns, const std::function<void(int)>& after);

  /// Adds a solve to a caller's capture. `vectors` may allocate.
  void add_to_capture(StreamHandle stream, const std::function<SolveVectors()>& vectors);
  /// These go on the caller's stream, or into its capture.
  void enqueue_update(StreamHandle stream);
  void precondition(StreamHandle stream, const std::function<SolveVectors()>& vectors);
  /// From now on, work that was added to captures does nothing but report `stale_graph`.
  void outdate_captures() { callers_graphs_.outdate(); }
  /// Whether a graph of the caller's may still read the operator's arrays.
  bool has_enqueued_updates() const { return has_enqueued_updates_; }

  /// These describe the last solve, once it is done.
  SolveResult result() const { return outcome().result; }
  Count sealed_regions() const { return outcome().sealed_regions; }
  void reset_result();
  const SolveResult* device_result() const { return &outcome_.data()->result; }
  std::vector<double> residual_history() const;
  /// It gives the same, from pinned memory where it can. The last solve must have been a `solve`.
  std::vector<double> last_history() const;

  /// In these, `automatic` has been resolved.
  const Attempt& attempt() const { return fallback_.attempt(); }
  const Options& options() const { return attempt().options; }
  /// Why `automatic` came to these options. It is empty if there was nothing to choose.
  std::string reason() const;
  std::string describe_choice() const;
  /// What a person should be told about a result of this solver.
  std::vector<std::string> remarks_on(const SolveResult& result) const;
  /// The attempts that the last `solve` gave up.
  const std::vector<FailedAttempt>& failed_attempts() const { return fallback_.failed(); }

  /// It is empty unless the preconditioner is AMG.
  std::vector<LevelSize> algebraic_levels() const {
    return plan_ ? plan_->algebraic_levels() : std::vector<LevelSize>();
  }
  bool is_reordered() const { return plan().is_reordered(); }
  GraphCounts graph_counts() const;
  const Program& program() const { return graphs_.program(); }

 private:
  Choice choose(const LinearOperator& a, const Options& options, double first_reduction) const;
  void replace_plan(const LinearOperator& a, Fallback fallback, bool same_values);
  void fit_records(const LinearOperator& a, const Options& next);
  void switch_to(Fallback next, bool same_values = true);
  std::optional<Choice> choose_anew(const SolveResult& failure);
  void accept_values();
  const Plan& plan() const;
  const Outcome& outcome() const { return *host_outcome_.data(); }
  void record_solve(Recorder& rec, const SolveVectors& vectors);
  void enqueue(StreamHandle stream, std::optional<GraphCache>& on_ranks,
               const std::function<SolveVectors()>& vectors, const CallersGraphs::Record& record);
  Communicator* ranks() const { return communicator_of(executor_); }
  SolveResult run(const SolveVectors& vectors);
  /// Takes the remedies for the last run, if it has failed.
  void fall_back(const SolveVectors& vectors);
  bool has_remedy(const SolveResult& failure);
  void run_columns(std::span<const SolveVectors> columns);
  void adopt_column(int column);

  Executor& executor_;
  std::unique_ptr<Plan> plan_;
  /// The options as they were given, with `automatic` left in them.
  Options asked_;
  /// The traits that the choice for a matrix rests on. New values renew them only when a solve fails.
  std::optional<MatrixTraits> traits_;
  bool has_new_values_ = false;
  NearlySealed nearly_sealed_;
  /// What a factorisation found in the last solve, before it was given up.
  bool was_singular_ = false;
  Fallback fallback_;
  Extrapolation extrapolation_;
  Buffer<Verdict> verdict_;
  bool has_enqueued_updates_ = false;
  Buffer<Outcome> outcome_, host_outcome_;
  Buffer<double> history_;
  /// After `host`, the solver's own graphs end by copying the start of the history here.
  Buffer<double> host_history_;
  VectorFunction observer_;
  /// A method that borrows a spare vector gets this one if the solve's vectors have none.
  Buffer<double> spare_;
  CallersGraphs callers_graphs_;
  GraphCache graphs_;
  RunOptions run_;
  /// On several ranks these are graphs too: a refresh holds a loop, and NCCL may not mix graphs with plain
  /// launches.
  std::optional<GraphCache> refresh_graphs_, precondition_graphs_;
  std::unique_ptr<ColumnRecords> columns_;
};

}  // namespace graphsolve
