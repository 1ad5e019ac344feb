#include "graphsolve/solver.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "graphs/api/device_choice.hpp"
#include "graphs/core/phase.hpp"
#include "solver/engine/callers_grid.hpp"
#include "solver/engine/operands.hpp"
#include "solver/operators/csr/csr_operator.hpp"
#include "solver/operators/custom_operator.hpp"

namespace graphsolve {
namespace {

/// One of the three is set.
struct Matrix {
  std::unique_ptr<GridOperator> grid{};
  std::unique_ptr<CsrOperator> csr{};
  std::unique_ptr<LinearOperator> custom{};
  bool has_diagonal = true;
  Buffer<double> boundary_terms{};

  Extent extent() const {
    if (grid) return grid->grid().cells;
    return csr ? csr->size() : custom->size();
  }
};

struct NewValues {
  ArrayRef<const double> values;
  Reuse reuse;
};

std::unique_ptr<Executor> executor_for(const Options& options) {
  auto executor = choose_device(options.device).executor;
  executor->limit_memory(options.max_bytes);
  return executor;
}

/// Captured graphs may point into what a user's function owns, so copies of the options must share one.
struct SharedFunction {
  std::shared_ptr<const VectorFunction> function;

  void operator()(const double* in, double* out, StreamHandle stream) const { (*function)(in, out, stream); }
};

Options with_shared_function(Options options) {
  VectorFunction& function = options.custom_preconditioner;
  if (function && function.target<SharedFunction>() == nullptr)
    function = SharedFunction{std::make_shared<const VectorFunction>(std::move(function))};
  return options;
}

/// A default counts as unchanged, so that the caller need not repeat it.
template <class T>
void keep_fixed(const char* name, T Options::* member, const Options& before, Options& after) {
  if (after.*member != before.*member && after.*member != Options().*member) {
    throw InputError(std::string("a solver keeps its ") + name + "; make a new one to change it");
  }
  after.*member = before.*member;
}

}  // namespace

class Solver::State {
 public:
  explicit State(const Options& options)
      : options_(with_shared_function(options)),
        executor_(executor_for(options)),
        solver_(*executor_, {options.mode, options.check_every}) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    try {
      executor_->interop().wait_for_enqueued();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): CUDA reports it again at the caller's next call.
    }
  }

  const Options& options() const { return options_; }
  Executor& executor() const { return *executor_; }
  LinearSolver& solver() { return solver_; }
  Extent extent() const { return matrix_.extent(); }

  void take(const GridMatrix& a) {
    const CallersGrid given(*executor_, a);
    if (!matrix_.grid || matrix_.grid->grid() != given.grid()) {
      Matrix matrix{std::make_unique<GridOperator>(*executor_, given.grid(), given.coefficients())};
      given.compute_boundary_terms(matrix.boundary_terms);
      replace(matrix_, std::move(matrix));
      return;
    }
    solver_.outdate_captures();
    solver_.forget_operator();
    given.compute_boundary_terms(matrix_.boundary_terms);
    matrix_.grid->set_coefficients(given.coefficients());
    hand_over(Reuse::rebuild);
  }
  void take(const CsrArrays& a) {
    replace(matrix_, Matrix{.csr = std::make_unique<CsrOperator>(*executor_, a, options_.spmv)});
  }
  void take(const CustomOperator& a) {
    replace(matrix_,
            Matrix{.custom = make_custom_operator(*executor_, a), .has_diagonal = a.diagonal.data != nullptr});
  }
  void take(const NewValues& given) {
    if (!matrix_.csr) throw InputError("update_values needs a solver for CSR arrays; use update");
    if (matrix_.csr->set_values(given.values) || given.reuse == Reuse::rebuild) solver_.outdate_captures();
    try {
      hand_over(given.reuse);
    } catch (...) {
      solver_.outdate_captures();
      throw;
    }
  }
  void take(Options options) {
    keep_fixed("device", &Options::device, options_, options);
    keep_fixed("mode", &Options::mode, options_, options);
    keep_fixed("check_every", &Options::check_every, options_, options);
    keep_fixed("spmv", &Options::spmv, options_, options);
    if (!solver_.has_operator() && matrix_.grid) throw InputError("the last update failed; update again first");
    validate(solver_options_of(options).stopping);
    solver_.forget_result();  // Its history may not survive.
    replace(options_, with_shared_function(std::move(options)));
  }

  /// Runs one of the above in order with the caller's work, and waits, since the caller may then free its
  /// arrays.
  template <class Change>
  void change(const Change& what, StreamHandle stream) {
    const Phase phase("set-up");
    executor_->interop().come_after(stream);
    take(what);
    executor_->synchronize();
  }

  Operands operands(ArrayRef<const double> b, ArrayRef<double> x, const Call& call) const {
    return {*executor_, extent(), b, x, call, matrix_.boundary_terms.data()};
  }
  OperandCopies& copies() { return copies_; }

 private:
  /// If the solver refuses the new value, the old one comes back.
  template <class T>
  void replace(T& present, T next) {
    const Reuse reuse = std::is_same_v<T, Options> ? Reuse::keep : Reuse::rebuild;
    const bool had_operator = solver_.has_operator();
    solver_.outdate_captures();
    std::swap(present, next);
    try {
      hand_over(reuse);
    } catch (...) {
      std::swap(present, next);
      if (reuse == Reuse::rebuild) solver_.forget_matrix();
      if (had_operator) hand_over(reuse);
      throw;
    }
  }

  void hand_over(Reuse reuse) {
    solver_.forget_operator();
    executor_->limit_memory(options_.max_bytes);
    SolverOptions options = solver_options_of(options_);
    if (!matrix_.has_diagonal && options.preconditioner == PreconditionerKind::automatic)
      options.preconditioner = PreconditionerKind::none;
    if (matrix_.grid) {
      solver_.set_operator(*matrix_.grid, options);
    } else if (matrix_.csr) {
      solver_.set_operator(*matrix_.csr, options, reuse);
    } else {
      solver_.set_operator(*matrix_.custom, options);
    }
  }

  Options options_;
  std::unique_ptr<Executor> executor_;
  Matrix matrix_;
  OperandCopies copies_;
  LinearSolver solver_;
};

Solver::Solver(const GridMatrix& a, const Options& options, StreamHandle stream)
    : state_(std::make_unique<State>(options)) {
  update(a, stream);
}
Solver::Solver(const CsrArrays& a, const Options& options, StreamHandle stream)
    : state_(std::make_unique<State>(options)) {
  update(a, stream);
}
Solver::Solver(const CustomOperator& a, const Options& options, StreamHandle stream)
    : state_(std::make_unique<State>(options)) {
  update(a, stream);
}
Solver::Solver(Solver&& other) noexcept = default;
Solver& Solver::operator=(Solver&& other) noexcept = default;
Solver::~Solver() = default;

SolveResult Solver::solve(ArrayRef<const double> b, ArrayRef<double> x, const Call& call) {
  const Phase phase("solve");
  State& own = state();
  Interop& interop = own.executor().interop();
  interop.come_after(call.stream);
  const Operands operands = own.operands(b, x, call);
  const SolveVectors vectors = operands.vectors(own.copies());
  own.solver().prepare(vectors);
  // The host copies some arrays itself, so the caller's work on them must be done.
  if (operands.needs_the_host()) own.executor().synchronize();
  operands.send(own.copies());
  if (operands.prefetches()) interop.come_after(call.stream);
  const SolveResult outcome = own.solver().solve(vectors);
  operands.bring_back(own.copies());
  return call.prefetch_back ? result(call.stream) : outcome;
}

std::vector<SolveResult> Solver::solve_many(std::int64_t count, ArrayRef<const double> b, ArrayRef<double> x,
                                            const Call& call) {
  const Count size = rows();
  if (count < 0) throw InputError("the count of right-hand sides cannot be negative");
  for (const auto& [name, array] : {std::pair("b", b), std::pair("x", ArrayRef<const double>(x))}) {
    if (array.strides != Strides{})
      throw InputError(fmt::format("{} must be dense to hold several vectors", name));
    if (array.size != unknown_size && (array.size / size != count || array.size % size != 0))
      throw InputError(fmt::format("{} has {} values, not {} vectors of {}", name, array.size, count, size));
  }
  // Otherwise one solution could overwrite a later right-hand side.
  const double* const first_x = x.data;
  if (count > 1 && b.data != nullptr && first_x != nullptr && std::less()(b.data, first_x + count * size) &&
      std::less()(first_x, b.data + count * size))
    throw InputError("b and x overlap; they must be different arrays");
  std::vector<SolveResult> results(count);
  for (Count n = 0; n < count; ++n) results[n] = solve(b.data + n * size, x.data + n * size, call);
  return results;
}

void Solver::enqueue(ArrayRef<const double> b, ArrayRef<double> x, const Call& call) {
  const Phase phase("enqueue");
  State& own = state();
  const Operands operands = own.operands(b, x, call);
  if (operands.needs_the_host()) {
    throw InputError(
        "enqueue cannot wait to copy a pageable host array; use solve, or device, managed or pinned memory");
  }
  if (own.executor().interop().is_capturing(call.stream)) {
    own.solver().add_to_capture(call.stream, [&] { return operands.vectors(own.copies()); });
    return;
  }
  own.solver().prepare(operands.vectors(own.copies()));
  operands.send(own.copies());
  own.solver().enqueue(call.stream);
  operands.bring_back(own.copies());
}

void Solver::prepare(ArrayRef<const double> b, ArrayRef<double> x, const Call& call) {
  state().solver().prepare(state().operands(b, x, call).vectors(state().copies()));
}

SolveResult Solver::result(StreamHandle stream) const {
  state().executor().interop().come_after(stream);
  state().executor().synchronize();
  return state().solver().result();
}

const SolveResult* Solver::device_result() const { return state().solver().device_result(); }

std::vector<double> Solver::residual_history(StreamHandle stream) const {
  const Status status = result(stream).status;
  return status == Status::not_run || status == Status::stale_graph ? std::vector<double>()
                                                                    : state().solver().residual_history();
}

std::string Solver::explain(const SolveResult& result) const {
  return fmt::to_string(fmt::join(state().solver().remarks_on(result), "\n"));
}

std::string Solver::choice() const { return state().solver().describe_choice(); }

void Solver::update(const GridMatrix& a, StreamHandle stream) { state().change(a, stream); }
void Solver::update(const CsrArrays& a, StreamHandle stream) { state().change(a, stream); }
void Solver::update(const CustomOperator& a, StreamHandle stream) { state().change(a, stream); }
void Solver::set_options(const Options& options, StreamHandle stream) { state().change(options, stream); }
void Solver::update_values(ArrayRef<const double> values, Reuse reuse, StreamHandle stream) {
  state().change(NewValues{values, reuse}, stream);
}

const Options& Solver::options() const { return state().options(); }
std::int64_t Solver::rows() const { return state().extent().cells(); }
bool Solver::is_on_gpu() const { return state().executor().is_gpu(); }
std::size_t Solver::memory_bytes() const { return state().executor().held_bytes(); }
GraphCounts Solver::graph_counts() const { return state().solver().graph_counts(); }

Solver::State& Solver::state() const { return live_state(state_, "Solver"); }

}  // namespace graphsolve
