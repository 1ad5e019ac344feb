#include "graphsolve/solver.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "graphs/api/device_choice.hpp"
#include "solver/engine/option_rules.hpp"
#include "solver/engine/rank_rules.hpp"
#include "solver/engine/solver_state.hpp"

namespace graphsolve {
namespace {

void refuse_pageable(const Operands& operands, const char* call, const char* instead) {
  if (operands.needs_the_host())
    throw InputError(fmt::format("{} cannot wait to copy a pageable host array; use {}", call, instead));
}

/// The n-th of several dense vectors that lie one after another.
template <class Void>
detail::RealArray<Void> vector_in(const detail::RealArray<Void>& all, Count n, Count size) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
  const auto bytes = static_cast<Count>(all.is_float32 ? sizeof(float) : sizeof(double));
  return {all.data != nullptr ? static_cast<Byte*>(all.data) + n * size * bytes : nullptr, all.is_float32};
}

void require_several(Count count, Count size, const InputArray& b, const OutputArray& x) {
  if (count < 0) throw InputError("the count of right-hand sides cannot be negative");
  for (const auto& [name, array] :
       {std::pair("b", b), std::pair("x", InputArray{x.data, x.is_float32, x.strides, x.size})}) {
    if (array.strides != Strides{})
      throw InputError(fmt::format("{} must be dense to hold several vectors", name));
    if (array.size != unknown_size &&
        (size == 0 ? array.size != 0 : array.size / size != count || array.size % size != 0))
      throw InputError(fmt::format("{} has {} values, not {} vectors of {}", name, array.size, count, size));
  }
  // Otherwise one solution could overwrite a later right-hand side.
  const std::less<> before;
  if (count > 1 && before(b.data, vector_in(x, count, size).data) &&
      before(x.data, vector_in(b, count, size).data))
    throw InputError("b and x overlap; they must be different arrays");
}

}  // namespace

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
template <class Matrix>
void Solver::start(const graphsolve_ranks& ranks, const Matrix& a, const Box* own, const Options& options,
                   StreamHandle stream) {
  const auto communicator = std::make_shared<Communicator>(ranks);
  // It lasts until all know of a failure, because closing NCCL waits for the other ranks.
  std::shared_ptr<ChosenDevice> device;
  communicator->together([&] {
    validate(options);
    communicator->require_same(shared_settings(options) +
                               (own != nullptr ? "matrix: a grid" : "matrix: CSR arrays"));
    device = std::make_shared<ChosenDevice>(choose_device(options.device, communicator));
    state_ = std::make_unique<State>(options, device, own);
  });
  update(a, stream);
}

Solver::Solver(const graphsolve_ranks& ranks, const GridMatrix& a, const Box& own, const Options& options,
               StreamHandle stream) {
  start(ranks, a, &own, options, stream);
}

Solver::Solver(const graphsolve_ranks& ranks, const CsrArrays& own_rows, const Options& options,
               StreamHandle stream) {
  start(ranks, own_rows, nullptr, options, stream);
}

Solver::Solver(Solver&& other) noexcept = default;
Solver& Solver::operator=(Solver&& other) noexcept = default;
Solver::~Solver() = default;

SolveResult Solver::solve(ArrayRef<const double> b, ArrayRef<double> x, const Call& call) {
  return solve_any(input(b), output(x), call);
}

std::vector<SolveResult> Solver::solve_many(std::int64_t count, ArrayRef<const double> b, ArrayRef<double> x,
                                            const Call& call) {
  return solve_many_any(count, input(b), output(x), call);
}

void Solver::enqueue(ArrayRef<const double> b, ArrayRef<double> x, const Call& call) {
  enqueue_any(input(b), output(x), call);
}

void Solver::prepare(ArrayRef<const double> b, ArrayRef<double> x, const Call& call) {
  prepare_any(input(b), output(x), call);
}

void Solver::precondition(ArrayRef<const double> r, ArrayRef<double> z, StreamHandle stream) {
  precondition_any(input(r), output(z), stream);
}

SolveResult Solver::solve_any(const Input& b, const Output& x, const Call& call) {
  const Phase phase("solve");
  State& own = state();
  Interop& interop = own.executor().interop();
  SolveResult outcome;
  own.together([&] {
    interop.come_after(call.stream);
    const Operands operands(own.matrix(), b, x, call);
    const SolveVectors vectors = operands.vectors(own.copies());
    own.solver().prepare(vectors);
    // The host copies some arrays itself, so the caller's work on them must be done.
    if (operands.needs_the_host()) own.executor().synchronize();
    operands.send(own.copies());
    if (operands.prefetches()) interop.come_after(call.stream);
    outcome = own.solver().solve(vectors);
    if (outcome.status != Status::bad_matrix) operands.bring_back(own.copies());
  });
  return call.prefetch_back ? result(call.stream) : outcome;
}

std::vector<SolveResult> Solver::solve_many_any(std::int64_t count, const Input& b, const Output& x,
                                                const Call& call, const AfterColumn& after) {
  const Count size = rows();
  state().together([&] {
    if (state().ranks() != nullptr) state().ranks()->require_same(fmt::format("count: {}", count));
    require_several(count, size, b, x);
  });
  std::vector<SolveResult> results(count);
  const auto note = [&](Count n, const SolveResult& result) {
    results[n] = result;
    if (after) after(result);
  };
  for (Count n = 0; n < count;) {
    const int at_once = state().solver().columns_at_once(count - n);
    if (at_once == 1) {
      note(n, solve_any(vector_in(b, n, size), vector_in(x, n, size), call));
    } else {
      std::vector<Operands> columns;
      for (Count column = n; column < n + at_once; ++column)
        columns.emplace_back(state().matrix(), vector_in(b, column, size), vector_in(x, column, size), call);
      state().solve_columns(columns, call, [&](int column) { note(n + column, state().solver().result()); });
      if (call.prefetch_back) std::ignore = result(call.stream);
    }
    n += at_once;
  }
  return results;
}

void Solver::enqueue_any(const Input& b, const Output& x, const Call& call) {
  const Phase phase("enqueue");
  State& own = state();
  own.together([&] {
    const Operands operands(own.matrix(), b, x, call);
    refuse_pageable(operands, "enqueue", "solve, or device, managed or pinned memory");
    if (own.executor().interop().is_capturing(call.stream)) {
      own.solver().add_to_capture(call.stream, [&] { return operands.vectors(own.copies()); });
      return;
    }
    Runner& runner = own.solver().prepare(operands.vectors(own.copies()));
    operands.send(own.copies());
    runner.enqueue(call.stream);
    operands.bring_back(own.copies());
  });
}

void Solver::prepare_any(const Input& b, const Output& x, const Call& call) {
  state().together(
      [&] { state().solver().prepare(Operands(state().matrix(), b, x, call).vectors(state().copies())); });
}

void Solver::precondition_any(const Input& r, const Output& z, StreamHandle stream) {
  const Phase phase("precondition");
  State& own = state();
  own.together([&] {
    const Operands operands(own.matrix(), r, z, {stream}, Operands::Role::precondition);
    Interop& interop = own.executor().interop();
    const auto vectors = [&] { return operands.vectors(own.copies()); };
    if (interop.is_capturing(stream))
      refuse_pageable(operands, "a captured precondition", "device, managed or pinned memory");
    if (!operands.needs_the_host()) {
      own.solver().precondition(stream, vectors);
      return;
    }
    const auto wait = [&] {
      interop.come_after(stream);
      own.executor().synchronize();
    };
    wait();
    // This allocates the pinned copies.
    vectors();
    operands.send(own.copies());
    own.solver().precondition(stream, vectors);
    wait();
    operands.bring_back(own.copies());
  });
}

SolveResult Solver::result(StreamHandle stream) const {
  state().executor().interop().come_after(stream);
  state().executor().synchronize();
  return state().solver().result();
}

const SolveResult* Solver::device_result() const { return state().solver().device_result(); }

std::vector<double> Solver::residual_history(StreamHandle stream) const {
  return result(stream).status == Status::not_run ? std::vector<double>() : state().solver().residual_history();
}

std::int64_t Solver::sealed_regions(StreamHandle stream) const {
  const Status status = result(stream).status;
  return status == Status::not_run || status == Status::stale_graph ? 0 : state().solver().sealed_regions();
}

std::string Solver::explain(const SolveResult& result) const {
  return fmt::to_string(fmt::join(state().solver().remarks_on(result), "\n"));
}

std::string Solver::choice() const { return state().solver().describe_choice(); }

std::vector<MatrixLevel> Solver::levels() const {
  std::vector<MatrixLevel> found;
  for (const LevelSize& level : state().solver().algebraic_levels())
    found.push_back({level.rows, level.nonzeros});
  return found;
}

void Solver::update(const GridMatrix& a, StreamHandle stream) { state().change(a, stream); }
void Solver::update(const CsrArrays& a, StreamHandle stream) { state().change(a, stream); }
void Solver::update(const CustomOperator& a, StreamHandle stream) { state().change(a, stream); }
void Solver::set_options(const Options& options, StreamHandle stream) { state().change(options, stream); }
void Solver::update_values(ArrayRef<const double> values, Reuse reuse, StreamHandle stream) {
  update_values_any(input(values), reuse, stream);
}

void Solver::update_values_any(const Input& values, Reuse reuse, StreamHandle stream) {
  state().change(State::NewValues{values, reuse}, stream);
}

void Solver::enqueue_update(StreamHandle stream) {
  const Phase phase("enqueue_update");
  state().together([&] { state().solver().enqueue_update(stream); });
}

const Options& Solver::options() const { return state().options(); }
std::int64_t Solver::rows() const { return state().matrix().layout().own_box().counts.cells(); }
bool Solver::is_on_gpu() const { return state().executor().is_gpu(); }
std::size_t Solver::memory_bytes() const { return state().executor().held_bytes(); }
GraphCounts Solver::graph_counts() const { return state().solver().graph_counts(); }

void Solver::together(const std::function<void()>& work) const { state().together(work); }

void Solver::host(const Hosting& hosting) {
  state().executor().watch_stop_request(hosting.stop_request);
  state().executor().set_heartbeat(hosting.heartbeat);
  state().solver().host(hosting.graphs, hosting.observer);
}

std::vector<double> Solver::last_history() const { return state().solver().last_history(); }

Solver::State& Solver::state() const { return live_state(state_, "Solver"); }

}  // namespace graphsolve
