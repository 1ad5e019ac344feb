// The calls that take vectors, and their results.
#include <algorithm>
#include <cstring>

#include "bindings/c/c_interface.hpp"

namespace graphsolve::c_interface {
namespace {

static_assert(sizeof(graphsolve_result) == sizeof(SolveResult) &&
              offsetof(graphsolve_result, projected_out) == offsetof(SolveResult, projected_out));

bool holds_floats(std::int32_t type) {
  return enum_of(type, GRAPHSOLVE_FLOAT32, "an array's type") == GRAPHSOLVE_FLOAT32;
}

/// Calls `work` with the solver, b and x as arrays of their types, and a Call.
template <class Work>
graphsolve_code with_vectors(graphsolve_solver* solver, const void* b, std::int32_t b_type, void* x,
                             std::int32_t x_type, const graphsolve_call* how, const Work& work) {
  return collective(solver, [&](Solver& own) {
    const graphsolve_call c = how != nullptr ? *how : graphsolve_call{};
    const Call call{.stream = c.stream,
                    .start_from_zero = c.start_from_zero != 0,
                    .prefetch = c.skip_prefetch == 0,
                    .prefetch_back = c.prefetch_back != 0};
    const auto with_b = [&](const auto* typed_b) {
      const auto with_x = [&](auto* typed_x) {
        return work(own, array_of(typed_b, c.b_size, strides_of(c.b_strides)),
                    array_of(typed_x, c.x_size, strides_of(c.x_strides)), call);
      };
      return holds_floats(x_type) ? with_x(static_cast<float*>(x)) : with_x(static_cast<double*>(x));
    };
    return holds_floats(b_type) ? with_b(static_cast<const float*>(b)) : with_b(static_cast<const double*>(b));
  });
}

graphsolve_code report(const Solver& solver, const SolveResult& outcome, graphsolve_result* result) {
  if (result != nullptr) std::memcpy(result, &outcome, sizeof(outcome));
  return is_success(outcome.status) ? GRAPHSOLVE_OK : fail(GRAPHSOLVE_NOT_SOLVED, solver.explain(outcome));
}

graphsolve_code report(const Solver& solver, const std::vector<SolveResult>& outcomes,
                       graphsolve_result* results) {
  graphsolve_code code = GRAPHSOLVE_OK;
  // The loop runs backwards, so that the first failure's text is the one that stays.
  for (auto n = std::ssize(outcomes) - 1; n >= 0; --n)
    code = std::max(code, report(solver, outcomes[n], results != nullptr ? results + n : nullptr));
  return code;
}

}  // namespace
}  // namespace graphsolve::c_interface

using namespace graphsolve;
using namespace graphsolve::c_interface;

graphsolve_code graphsolve_solve(graphsolve_solver* solver, const double* b, double* x,
                                 const graphsolve_call* call, graphsolve_result* result) {
  return graphsolve_solve_typed(solver, b, GRAPHSOLVE_FLOAT64, x, GRAPHSOLVE_FLOAT64, call, result);
}

graphsolve_code graphsolve_solve_typed(graphsolve_solver* solver, const void* b, int32_t b_type, void* x,
                                       int32_t x_type, const graphsolve_call* call, graphsolve_result* result) {
  return with_vectors(solver, b, b_type, x, x_type, call, [&](Solver& own, auto in, auto out, const Call& how) {
    return report(own, own.solve(in, out, how), result);
  });
}

graphsolve_code graphsolve_solve_many(graphsolve_solver* solver, int64_t count, const double* b, double* x,
                                      const graphsolve_call* call, graphsolve_result* results) {
  return graphsolve_solve_many_typed(solver, count, b, GRAPHSOLVE_FLOAT64, x, GRAPHSOLVE_FLOAT64, call,
                                     results);
}

graphsolve_code graphsolve_solve_many_typed(graphsolve_solver* solver, int64_t count, const void* b,
                                            int32_t b_type, void* x, int32_t x_type,
                                            const graphsolve_call* call, graphsolve_result* results) {
  return with_vectors(solver, b, b_type, x, x_type, call, [&](Solver& own, auto in, auto out, const Call& how) {
    return report(own, own.solve_many(count, in, out, how), results);
  });
}

graphsolve_code graphsolve_enqueue(graphsolve_solver* solver, const double* b, double* x,
                                   const graphsolve_call* call) {
  return graphsolve_enqueue_typed(solver, b, GRAPHSOLVE_FLOAT64, x, GRAPHSOLVE_FLOAT64, call);
}

graphsolve_code graphsolve_enqueue_typed(graphsolve_solver* solver, const void* b, int32_t b_type, void* x,
                                         int32_t x_type, const graphsolve_call* call) {
  return with_vectors(solver, b, b_type, x, x_type, call,
                      [&](Solver& own, auto in, auto out, const Call& how) { own.enqueue(in, out, how); });
}

graphsolve_code graphsolve_prepare(graphsolve_solver* solver, const double* b, double* x,
                                   const graphsolve_call* call) {
  return graphsolve_prepare_typed(solver, b, GRAPHSOLVE_FLOAT64, x, GRAPHSOLVE_FLOAT64, call);
}

graphsolve_code graphsolve_prepare_typed(graphsolve_solver* solver, const void* b, int32_t b_type, void* x,
                                         int32_t x_type, const graphsolve_call* call) {
  return with_vectors(solver, b, b_type, x, x_type, call,
                      [&](Solver& own, auto in, auto out, const Call& how) { own.prepare(in, out, how); });
}

graphsolve_code graphsolve_precondition(graphsolve_solver* solver, const double* r, double* z,
                                        const graphsolve_call* call) {
  return graphsolve_precondition_typed(solver, r, GRAPHSOLVE_FLOAT64, z, GRAPHSOLVE_FLOAT64, call);
}

graphsolve_code graphsolve_precondition_typed(graphsolve_solver* solver, const void* r, int32_t r_type, void* z,
                                              int32_t z_type, const graphsolve_call* call) {
  return with_vectors(solver, r, r_type, z, z_type, call, [&](Solver& own, auto in, auto out, const Call& how) {
    own.precondition(in, out, how.stream);
  });
}

graphsolve_code graphsolve_wait(graphsolve_solver* solver, graphsolve_stream stream,
                                graphsolve_result* result) {
  return guarded([&] {
    const Solver& own = given(solver, "the solver");
    return report(own, own.result(stream), result);
  });
}

graphsolve_code graphsolve_sealed_regions(const graphsolve_solver* solver, graphsolve_stream stream,
                                          int64_t* count) {
  return guarded(
      [&] { given(count, "the place for the count") = given(solver, "the solver").sealed_regions(stream); });
}

const graphsolve_result* graphsolve_device_result(const graphsolve_solver* solver) {
  return solver != nullptr ? reinterpret_cast<const graphsolve_result*>(solver->device_result()) : nullptr;
}
