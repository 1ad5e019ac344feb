#pragma once

#include <atomic>
#include <memory>

#include "graphsolve/matrices.hpp"
#include "graphsolve/ranks.h"
#include "graphsolve/result.hpp"

namespace graphsolve {

/// How one solve treats its vectors.
struct Call {
  /// The solve comes after the work on this stream; `enqueue` runs on it.
  StreamHandle stream = nullptr;
  /// Unless this is set, x holds the initial guess.
  bool start_from_zero = false;
  /// For managed arrays, `prefetch` moves b and x to the GPU before the launch, and `prefetch_back` moves x to
  /// the host after it. CUDA allows neither inside a capture.
  bool prefetch = true;
  bool prefetch_back = false;
};

/// The size of a level of algebraic multigrid, summed over all ranks.
struct MatrixLevel {
  std::int64_t rows = 0;
  std::int64_t nonzeros = 0;
};

/// Solves Ax = b again and again with one CUDA graph. Use a solver from one thread at a time; different solvers
/// are independent. docs/embedding.md is the guide.
class GRAPHSOLVE_API Solver {
  template <class B, class X>
  using IfFloats = std::enable_if_t<detail::holds_floats<B> || detail::holds_floats<X>>;

 public:
  /// The matrix's arrays are read after the work on `stream`.
  GRAPHSOLVE_LAYOUT_TAG explicit Solver(const GridMatrix& a, const Options& options = {},
                                        StreamHandle stream = nullptr);
  GRAPHSOLVE_LAYOUT_TAG explicit Solver(const CsrArrays& a, const Options& options = {},
                                        StreamHandle stream = nullptr);
  GRAPHSOLVE_LAYOUT_TAG explicit Solver(const CustomOperator& a, const Options& options = {},
                                        StreamHandle stream = nullptr);
  /// These two make a solver that several ranks share. MpiSolver, in <graphsolve/mpi.hpp>, calls them for MPI.
  Solver(const graphsolve_ranks& ranks, const GridMatrix& a, const Box& own, const Options& options = {},
         StreamHandle stream = nullptr);
  Solver(const graphsolve_ranks& ranks, const CsrArrays& own_rows, const Options& options = {},
         StreamHandle stream = nullptr);
  Solver(Solver&& other) noexcept;
  Solver& operator=(Solver&& other) noexcept;
  ~Solver();

  /// Solves Ax = b, and waits for the answer. Not converging is a status, not an exception; x is then the best
  /// that was found. Where an automatic choice fails, a sturdier one takes over for good, and captured graphs
  /// become stale.
  [[nodiscard]] SolveResult solve(ArrayRef<const double> b, ArrayRef<double> x, const Call& call = {});
  [[nodiscard]] SolveResult solve(ArrayRef<const double> b, ArrayRef<double> x, StreamHandle stream) {
    return solve(b, x, Call{stream});
  }

  /// Does `solve` for each of `count` dense right-hand sides that lie one after another, as their solutions
  /// will. Under AMG, up to eight share each pass over the matrix.
  [[nodiscard]] std::vector<SolveResult> solve_many(std::int64_t count, ArrayRef<const double> b,
                                                    ArrayRef<double> x, const Call& call = {});

  /// Puts a solve on the stream, and returns at once. If the stream is being captured, the solve becomes part
  /// of that graph. On a GPU, host arrays must be pinned, and outside a capture the mode must be `loop`.
  void enqueue(ArrayRef<const double> b, ArrayRef<double> x, const Call& call = {});
  void enqueue(ArrayRef<const double> b, ArrayRef<double> x, StreamHandle stream) {
    enqueue(b, x, Call{stream});
  }

  /// Does now what the first solve with these arguments would: builds or patches the graph, and allocates a
  /// dense copy for an array that needs one.
  void prepare(ArrayRef<const double> b, ArrayRef<double> x, const Call& call = {});

  /// These are the same four calls for when b, x or both hold floats. The solve meets the tolerance in FP64,
  /// and x is then rounded. The result describes the rounded x: if only that rounding misses the tolerance, it
  /// is `rounding_limit`.
  template <class B, class X, class = IfFloats<const B&, X>>
  [[nodiscard]] SolveResult solve(const B& b, X&& x, const Call& call = {}) {
    return solve_any(input(b), output(x), call);
  }
  template <class B, class X, class = IfFloats<const B&, X>>
  [[nodiscard]] SolveResult solve(const B& b, X&& x, StreamHandle stream) {
    return solve_any(input(b), output(x), Call{stream});
  }
  template <class B, class X, class = IfFloats<const B&, X>>
  [[nodiscard]] std::vector<SolveResult> solve_many(std::int64_t count, const B& b, X&& x,
                                                    const Call& call = {}) {
    return solve_many_any(count, input(b), output(x), call);
  }
  template <class B, class X, class = IfFloats<const B&, X>>
  void enqueue(const B& b, X&& x, const Call& call = {}) {
    enqueue_any(input(b), output(x), call);
  }
  template <class B, class X, class = IfFloats<const B&, X>>
  void enqueue(const B& b, X&& x, StreamHandle stream) {
    enqueue_any(input(b), output(x), Call{stream});
  }
  template <class B, class X, class = IfFloats<const B&, X>>
  void prepare(const B& b, X&& x, const Call& call = {}) {
    prepare_any(input(b), output(x), call);
  }

  /// Computes z = M⁻¹r with the preconditioner in use, for a Krylov method of your own. It returns at once, and
  /// may be captured. r and z are as b and x for `enqueue`, but no boundary values are added. On a GPU it takes
  /// pageable arrays too, outside a capture, and then waits.
  void precondition(ArrayRef<const double> r, ArrayRef<double> z, StreamHandle stream = nullptr);
  template <class R, class Z, class = IfFloats<const R&, Z>>
  void precondition(const R& r, Z&& z, StreamHandle stream = nullptr) {
    precondition_any(input(r), output(z), stream);
  }

  /// Returns the result of the last solve. It waits for `stream`, and for every `enqueue` outside a capture.
  [[nodiscard]] SolveResult result(StreamHandle stream = nullptr) const;
  /// Points to that result in device memory, for the caller's next kernel. The pointer never changes.
  const SolveResult* device_result() const;
  /// Returns the last solve's relative residuals, beginning with that of the initial guess. It waits as
  /// `result` does.
  std::vector<double> residual_history(StreamHandle stream = nullptr) const;
  /// Counts the sealed regions that the last solve projected. It waits as `result` does.
  std::int64_t sealed_regions(StreamHandle stream = nullptr) const;
  /// Says why a solve did not converge and what to try, or why its answer is doubtful. The text is empty if all
  /// is well.
  std::string explain(const SolveResult& result) const;
  /// Names the method and preconditioner in use, and says why they were chosen, and what failed before them.
  std::string choice() const;
  /// Lists the levels from the finest on. The list is empty unless the preconditioner in use is `amg`.
  std::vector<MatrixLevel> levels() const;

  /// Each `update` takes a new matrix. It comes after the work on `stream`, and waits. Storage is reused, and
  /// the solver's graph is patched. A graph that the caller has captured must be captured again, or it will
  /// report `stale_graph`. After bad input the solver keeps the matrix and options it had; docs/embedding.md
  /// lists the exceptions.
  void update(const GridMatrix& a, StreamHandle stream = nullptr);
  void update(const CsrArrays& a, StreamHandle stream = nullptr);
  void update(const CustomOperator& a, StreamHandle stream = nullptr);
  /// Replaces all options but those that are fixed, and otherwise behaves as `update` does. To change one,
  /// start from `options()`.
  void set_options(const Options& options, StreamHandle stream = nullptr);

  /// Takes new values for the same CSR pattern. Captured graphs stay valid, unless `reuse` is `rebuild`, or the
  /// values have moved and were used in place or by `enqueue_update`.
  void update_values(ArrayRef<const double> values, Reuse reuse, StreamHandle stream = nullptr);
  void update_values(ArrayRef<const double> values, StreamHandle stream = nullptr) {
    update_values(values, Reuse::refresh, stream);
  }
  template <class Values, class = IfFloats<const Values&, const Values&>>
  void update_values(const Values& values, Reuse reuse, StreamHandle stream = nullptr) {
    update_values_any(input(values), reuse, stream);
  }
  template <class Values, class = IfFloats<const Values&, const Values&>>
  void update_values(const Values& values, StreamHandle stream = nullptr) {
    update_values_any(input(values), Reuse::refresh, stream);
  }

  /// Reads the present matrix's arrays again, after the work on `stream`, and refreshes the preconditioner: a
  /// grid's coefficients and boundary values, CSR values, or a custom operator's diagonal. They must still be
  /// alive, and on a GPU not in pageable memory. It never waits or allocates, may be captured, and leaves
  /// captured graphs valid. After a value that `update` would refuse, solves report `bad_matrix`.
  void enqueue_update(StreamHandle stream = nullptr);

  const Options& options() const;
  /// On several ranks, this counts only the rank's own rows.
  std::int64_t rows() const;
  bool is_on_gpu() const;
  /// Counts only what this solver holds.
  std::size_t memory_bytes() const;
  GraphCounts graph_counts() const;

 protected:
  /// Bindings run their own checks through this, as those may fail on only some ranks; see
  /// <graphsolve/ranks.hpp>.
  void together(const std::function<void()>& work) const;

  /// What a binding to an interpreter needs, whose callers get a new x from every solve.
  struct Hosting {
    /// So many pairs of b and x each keep a graph, so that going back to one patches nothing.
    int graphs = 1;
    /// Setting it ends a solve as `interrupted`. After clearing it, make a call that waits.
    const std::atomic<bool>* stop_request = nullptr;
    /// The thread that waits for work calls it again and again. It must be quick, and must not throw.
    std::function<void()> heartbeat{};
    /// It gets x as `in`, before each iteration or each cycle of GMRES. On a GPU it needs the mode `stream`.
    VectorFunction observer{};
  };
  /// A binding calls this before the first solve.
  void host(const Hosting& hosting);
  /// Straight after `solve`, this gives what `residual_history` would. After `host`, a short history comes with
  /// no wait.
  std::vector<double> last_history() const;

  using Input = detail::RealArray<const void>;
  using Output = detail::RealArray<void>;
  /// It is called for each right-hand side in turn, while that one counts as the last solve.
  using AfterColumn = std::function<void(const SolveResult&)>;
  std::vector<SolveResult> solve_many_any(std::int64_t count, const Input& b, const Output& x, const Call& call,
                                          const AfterColumn& after = {});
  template <class Values>
  static Input input(Values& values) {
    return detail::real_array<const void>(values);
  }
  template <class Values>
  static Output output(Values& values) {
    return detail::real_array<void>(values);
  }

 private:
  SolveResult solve_any(const Input& b, const Output& x, const Call& call);
  void enqueue_any(const Input& b, const Output& x, const Call& call);
  void prepare_any(const Input& b, const Output& x, const Call& call);
  void precondition_any(const Input& r, const Output& z, StreamHandle stream);
  void update_values_any(const Input& values, Reuse reuse, StreamHandle stream);

  template <class Matrix>
  void start(const graphsolve_ranks& ranks, const Matrix& a, const Box* own, const Options& options,
             StreamHandle stream);

  class State;
  State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace graphsolve
