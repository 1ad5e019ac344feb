#pragma once

#include <memory>

#include "graphsolve/matrices.hpp"
#include "graphsolve/result.hpp"

namespace graphsolve {

/// How one solve treats its vectors.
struct Call {
  /// The solve comes after the work on this stream; `enqueue` runs on it.
  StreamHandle stream = nullptr;
  /// Otherwise x holds the initial guess.
  bool start_from_zero = false;
  /// Managed arrays: move b and x to the GPU before the launch, and x to the host after it. CUDA allows neither
  /// inside a capture.
  bool prefetch = true;
  bool prefetch_back = false;
};

/// Solves Ax = b again and again with one CUDA graph. Use a solver from one thread at a time; different solvers
/// are independent. docs/embedding.md is the guide.
class GRAPHSOLVE_API Solver {
 public:
  /// The matrix's arrays are read after the work on `stream`.
  explicit Solver(const GridMatrix& a, const Options& options = {}, StreamHandle stream = nullptr);
  explicit Solver(const CsrArrays& a, const Options& options = {}, StreamHandle stream = nullptr);
  explicit Solver(const CustomOperator& a, const Options& options = {}, StreamHandle stream = nullptr);
  Solver(Solver&& other) noexcept;
  Solver& operator=(Solver&& other) noexcept;
  ~Solver();

  /// Waits. Not converging is a status, not an exception; x is then the best that was found. Where an
  /// automatic choice fails, a sturdier one takes over for good, and captured graphs become stale.
  [[nodiscard]] SolveResult solve(ArrayRef<const double> b, ArrayRef<double> x, const Call& call = {});
  [[nodiscard]] SolveResult solve(ArrayRef<const double> b, ArrayRef<double> x, StreamHandle stream) {
    return solve(b, x, Call{stream});
  }

  /// `solve` for each of `count` dense right-hand sides that lie one after another, as their solutions will.
  [[nodiscard]] std::vector<SolveResult> solve_many(std::int64_t count, ArrayRef<const double> b,
                                                    ArrayRef<double> x, const Call& call = {});

  /// Returns at once. If the stream is being captured, the solve becomes part of that graph. On a GPU, host
  /// arrays must be pinned, and outside a capture the mode must be `loop`.
  void enqueue(ArrayRef<const double> b, ArrayRef<double> x, const Call& call = {});
  void enqueue(ArrayRef<const double> b, ArrayRef<double> x, StreamHandle stream) {
    enqueue(b, x, Call{stream});
  }

  /// Does now what the first solve with these arguments would: builds or patches the graph, and allocates a
  /// dense copy for an array that needs one.
  void prepare(ArrayRef<const double> b, ArrayRef<double> x, const Call& call = {});

  /// Of the last solve. Waits for `stream`, and for every `enqueue` outside a capture.
  [[nodiscard]] SolveResult result(StreamHandle stream = nullptr) const;
  /// The same in device memory, for the caller's next kernel. The pointer never changes.
  const SolveResult* device_result() const;
  /// Relative residuals of the last solve, from the start's on. Waits as `result` does.
  std::vector<double> residual_history(StreamHandle stream = nullptr) const;
  /// Why a solve did not converge and what to try, or why its answer is doubtful. Empty if all is well.
  std::string explain(const SolveResult& result) const;
  /// The method and preconditioner in use, why they were chosen, and what failed before them.
  std::string choice() const;

  /// Each of these comes after the work on `stream`, and waits. Storage is reused, and the solver's graph is
  /// patched. A graph that the caller has captured must be captured again, or it will report `stale_graph`.
  /// After bad input the solver keeps the matrix and options it had; docs/embedding.md lists the exceptions.
  void update(const GridMatrix& a, StreamHandle stream = nullptr);
  void update(const CsrArrays& a, StreamHandle stream = nullptr);
  void update(const CustomOperator& a, StreamHandle stream = nullptr);
  /// Replaces all options but those that are fixed. To change one, start from `options()`.
  void set_options(const Options& options, StreamHandle stream = nullptr);

  /// New values for the same CSR pattern. Captured graphs stay valid, unless `reuse` is `rebuild`, values that
  /// were used in place have moved, or the null space has changed.
  void update_values(ArrayRef<const double> values, Reuse reuse, StreamHandle stream = nullptr);
  void update_values(ArrayRef<const double> values, StreamHandle stream = nullptr) {
    update_values(values, Reuse::refresh, stream);
  }

  const Options& options() const;
  std::int64_t rows() const;
  bool is_on_gpu() const;
  /// Held by this solver.
  std::size_t memory_bytes() const;
  GraphCounts graph_counts() const;

 private:
  class State;
  State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace graphsolve
