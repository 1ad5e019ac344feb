#include <algorithm>
#include <cstring>

#include "graphsolve/graphsolve.h"
#include "graphsolve/graphsolve.hpp"

// NOLINTBEGIN(readability-identifier-naming): the C header's opaque types.
struct graphsolve_solver : graphsolve::Solver {
  using Solver::Solver;
};
struct graphsolve_options : graphsolve::Options {};
struct graphsolve_array : graphsolve::Array {};
// NOLINTEND(readability-identifier-naming)

namespace graphsolve {
namespace {

static_assert(sizeof(graphsolve_result) == sizeof(SolveResult) &&
              offsetof(graphsolve_result, projected_out) == offsetof(SolveResult, projected_out));
static_assert(GRAPHSOLVE_NOT_RUN == static_cast<int>(Status::not_run));

/// A fixed size, so that reporting an error cannot fail.
thread_local std::array<char, 1024> last_error{};

class CallbackError : public Error {
 public:
  using Error::Error;
};

graphsolve_code fail(graphsolve_code code, std::string_view text) noexcept {
  *std::copy_n(text.begin(), std::min(text.size(), last_error.size() - 1), last_error.begin()) = '\0';
  return code;
}

/// `work` returns a code or nothing.
template <class Work>
graphsolve_code guarded(const Work& work) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return GRAPHSOLVE_OK;
    } else {
      return work();
    }
  } catch (const InputError& error) {
    return fail(GRAPHSOLVE_INPUT_ERROR, error.what());
  } catch (const OutOfMemory& error) {
    return fail(GRAPHSOLVE_OUT_OF_MEMORY, error.what());
  } catch (const std::bad_alloc&) {
    return fail(GRAPHSOLVE_OUT_OF_MEMORY, "out of host memory");
  } catch (const CallbackError& error) {
    return fail(GRAPHSOLVE_CALLBACK_ERROR, error.what());
  } catch (const std::exception& error) {
    return fail(GRAPHSOLVE_MACHINE_ERROR, error.what());
  } catch (...) {
    return fail(GRAPHSOLVE_CALLBACK_ERROR, "a callback threw an exception");
  }
}

template <class T>
T& given(T* pointer, const char* name) {
  if (pointer == nullptr) throw InputError(std::string(name) + " is null");
  return *pointer;
}

template <class Handle, class Make>
graphsolve_code create(Handle** handle, const Make& make) noexcept {
  return guarded([&] {
    given(handle, "the place for the handle") = nullptr;
    *handle = std::make_unique<Handle>(make()).release();
  });
}

template <class Enum>
Enum enum_of(std::int32_t value, Enum last, const char* name) {
  if (value < 0 || value > static_cast<int>(last))
    throw InputError(std::string(name) + " cannot be " + std::to_string(value));
  return static_cast<Enum>(value);
}

Strides strides_of(const std::int64_t* strides) { return {strides[0], strides[1], strides[2]}; }

Options options_of(const graphsolve_options* options) {
  return options != nullptr ? Options(*options) : Options();
}

VectorFunction function_of(graphsolve_function function, void* context) {
  if (function == nullptr) return {};
  return [=](const double* in, double* out, StreamHandle stream) {
    if (const int code = function(context, in, out, stream); code != 0)
      throw CallbackError("a callback returned " + std::to_string(code));
  };
}

Coefficient coefficient_of(const graphsolve_coefficient& c) {
  return c.values != nullptr ? Coefficient(ArrayRef<const double>(c.values, strides_of(c.strides)))
                             : Coefficient(c.constant);
}

template <class T>
ArrayRef<T> array_of(T* data, std::int64_t size, const Strides& strides = {}) {
  ArrayRef<T> array(data, strides);
  if (size != 0) array.size = size;
  return array;
}

IndexArray indices_of(const void* data, std::int32_t bytes, std::int64_t size = 0) {
  IndexArray indices;
  indices.data = data;
  if (bytes != 0) indices.bytes_each = bytes;
  if (size != 0) indices.size = size;
  return indices;
}

CsrArrays matrix_of(const graphsolve_csr& a) {
  return {a.rows,
          indices_of(a.offsets, a.offset_bytes),
          indices_of(a.columns, a.column_bytes, a.most_nonzeros),
          array_of(a.values, a.most_nonzeros),
          a.index_base,
          enum_of(a.null_space, NullSpace::none, "null_space")};
}

GridMatrix matrix_of(const graphsolve_grid& a) {
  if (a.dimensions < 1 || a.dimensions > 3) throw InputError("a grid has one, two or three axes");
  GridMatrix grid{.reaction = coefficient_of(a.reaction)};
  for (int axis = 0; axis < a.dimensions; ++axis) {
    grid.cells.push_back(a.cells[axis]);
    grid.lower.at(axis) = a.lower[axis];
    grid.upper.at(axis) = a.upper[axis];
    grid.diffusion_by_axis.push_back(coefficient_of(a.diffusion[axis]));
  }
  for (int side = 0; side < 2 * a.dimensions; ++side) {
    const graphsolve_boundary& wall = a.boundary[side];
    grid.boundary.at(side) = {wall.a, wall.b, coefficient_of(wall.value), wall.is_periodic != 0};
  }
  return grid;
}

CustomOperator matrix_of(const graphsolve_operator& a) {
  return {a.rows, function_of(a.apply, a.context), a.diagonal, a.has_constant_null_space != 0};
}

template <class Matrix>
graphsolve_code create_solver(graphsolve_solver** solver, const Matrix* a, const graphsolve_options* options,
                              StreamHandle stream) {
  return create(solver, [&] {
    return graphsolve_solver(matrix_of(given(a, "the matrix")), options_of(options), stream);
  });
}

template <class Matrix>
graphsolve_code update(graphsolve_solver* solver, const Matrix* a, StreamHandle stream) {
  return guarded([&] { given(solver, "the solver").update(matrix_of(given(a, "the matrix")), stream); });
}

/// Calls a function of a solver, b, x and a Call, such as `solve`.
template <class Function>
auto call_function(const Function& function, graphsolve_solver* solver, const double* b, double* x,
                   const graphsolve_call* how) {
  const graphsolve_call c = how != nullptr ? *how : graphsolve_call{};
  Call call{c.stream};
  call.start_from_zero = c.start_from_zero != 0;
  call.prefetch = c.skip_prefetch == 0;
  call.prefetch_back = c.prefetch_back != 0;
  return function(static_cast<Solver&>(given(solver, "the solver")),
                  array_of(b, c.b_size, strides_of(c.b_strides)),
                  array_of(x, c.x_size, strides_of(c.x_strides)), call);
}

template <class Result>
Result call_with(Result (Solver::*function)(ArrayRef<const double>, ArrayRef<double>, const Call&),
                 graphsolve_solver* solver, const double* b, double* x, const graphsolve_call* how) {
  return call_function(std::mem_fn(function), solver, b, x, how);
}

graphsolve_code report(const Solver& solver, const SolveResult& outcome, graphsolve_result* result) {
  if (result != nullptr) std::memcpy(result, &outcome, sizeof(outcome));
  return is_success(outcome.status) ? GRAPHSOLVE_OK : fail(GRAPHSOLVE_NOT_SOLVED, solver.explain(outcome));
}

}  // namespace
}  // namespace graphsolve

using namespace graphsolve;

const char* graphsolve_last_error() { return last_error.data(); }

graphsolve_code graphsolve_refuse(const char* text) {
  return fail(GRAPHSOLVE_INPUT_ERROR, text != nullptr ? text : "");
}

const char* graphsolve_status_name(int32_t status) {
  // The names are literals, so they end in a zero.
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
  return status >= 0 && status <= GRAPHSOLVE_NOT_RUN ? name_of(static_cast<Status>(status)).data() : "unknown";
}

const char* graphsolve_version() { return version(); }

graphsolve_grid graphsolve_unit_grid(int64_t nx, int64_t ny, int64_t nz) {
  graphsolve_grid grid{};
  const std::array cells{nx, ny, nz};
  for (int axis = 0; axis < 3; ++axis) {
    if (cells.at(axis) != 0) grid.dimensions = axis + 1;
    grid.cells[axis] = cells.at(axis);
    grid.upper[axis] = grid.diffusion[axis].constant = 1;
  }
  for (graphsolve_boundary& wall : grid.boundary) wall.a = 1;
  return grid;
}

graphsolve_code graphsolve_options_parse(graphsolve_options** options, const char* yaml) {
  return create(options, [&] { return graphsolve_options{Options::parse(&given(yaml, "the text"))}; });
}

graphsolve_code graphsolve_options_load(graphsolve_options** options, const char* path) {
  return create(options, [&] { return graphsolve_options{Options::load(&given(path, "the path"))}; });
}

graphsolve_code graphsolve_options_set_preconditioner(graphsolve_options* options, graphsolve_function apply,
                                                      void* context) {
  return guarded([&] { given(options, "options").custom_preconditioner = function_of(apply, context); });
}

graphsolve_code graphsolve_options_set_near_null(graphsolve_options* options, int32_t block_size,
                                                 const double* values, int64_t count) {
  return guarded([&] {
    if (count < 0) throw InputError("the count of values cannot be negative");
    AmgOptions amg{block_size};
    if (count > 0)
      amg.near_null = std::make_shared<std::vector<double>>(&given(values, "values"), values + count);
    given(options, "options").amg = amg;
  });
}

void graphsolve_options_destroy(graphsolve_options* options) { delete options; }

graphsolve_code graphsolve_create_csr(graphsolve_solver** solver, const graphsolve_csr* a,
                                      const graphsolve_options* options, graphsolve_stream stream) {
  return create_solver(solver, a, options, stream);
}

graphsolve_code graphsolve_create_grid(graphsolve_solver** solver, const graphsolve_grid* a,
                                       const graphsolve_options* options, graphsolve_stream stream) {
  return create_solver(solver, a, options, stream);
}

graphsolve_code graphsolve_create_operator(graphsolve_solver** solver, const graphsolve_operator* a,
                                           const graphsolve_options* options, graphsolve_stream stream) {
  return create_solver(solver, a, options, stream);
}

void graphsolve_destroy(graphsolve_solver* solver) { delete solver; }

graphsolve_code graphsolve_update_csr(graphsolve_solver* solver, const graphsolve_csr* a,
                                      graphsolve_stream stream) {
  return update(solver, a, stream);
}

graphsolve_code graphsolve_update_grid(graphsolve_solver* solver, const graphsolve_grid* a,
                                       graphsolve_stream stream) {
  return update(solver, a, stream);
}

graphsolve_code graphsolve_update_operator(graphsolve_solver* solver, const graphsolve_operator* a,
                                           graphsolve_stream stream) {
  return update(solver, a, stream);
}

graphsolve_code graphsolve_update_values(graphsolve_solver* solver, const double* values, int64_t count,
                                         int32_t reuse, graphsolve_stream stream) {
  return guarded([&] {
    given(solver, "the solver")
        .update_values(array_of(values, count), enum_of(reuse, Reuse::rebuild, "reuse"), stream);
  });
}

graphsolve_code graphsolve_set_options(graphsolve_solver* solver, const graphsolve_options* options,
                                       graphsolve_stream stream) {
  return guarded([&] { given(solver, "the solver").set_options(options_of(options), stream); });
}

graphsolve_code graphsolve_solve(graphsolve_solver* solver, const double* b, double* x,
                                 const graphsolve_call* call, graphsolve_result* result) {
  return guarded([&] {
    const SolveResult outcome = call_with(&Solver::solve, solver, b, x, call);
    return report(*solver, outcome, result);
  });
}

graphsolve_code graphsolve_solve_many(graphsolve_solver* solver, int64_t count, const double* b, double* x,
                                      const graphsolve_call* call, graphsolve_result* results) {
  return guarded([&] {
    const auto solve_many = [&](Solver& own, ArrayRef<const double> all_b, ArrayRef<double> all_x,
                                const Call& how) { return own.solve_many(count, all_b, all_x, how); };
    const std::vector<SolveResult> outcomes = call_function(solve_many, solver, b, x, call);
    graphsolve_code code = GRAPHSOLVE_OK;
    // Backwards, so that the first failure's text is the one that stays.
    for (int64_t n = count - 1; n >= 0; --n)
      code = std::max(code, report(*solver, outcomes[n], results != nullptr ? results + n : nullptr));
    return code;
  });
}

graphsolve_code graphsolve_enqueue(graphsolve_solver* solver, const double* b, double* x,
                                   const graphsolve_call* call) {
  return guarded([&] { call_with(&Solver::enqueue, solver, b, x, call); });
}

graphsolve_code graphsolve_prepare(graphsolve_solver* solver, const double* b, double* x,
                                   const graphsolve_call* call) {
  return guarded([&] { call_with(&Solver::prepare, solver, b, x, call); });
}

graphsolve_code graphsolve_wait(graphsolve_solver* solver, graphsolve_stream stream,
                                graphsolve_result* result) {
  return guarded([&] {
    const Solver& own = given(solver, "the solver");
    return report(own, own.result(stream), result);
  });
}

const graphsolve_result* graphsolve_device_result(const graphsolve_solver* solver) {
  return solver != nullptr ? reinterpret_cast<const graphsolve_result*>(solver->device_result()) : nullptr;
}

int64_t graphsolve_rows(const graphsolve_solver* solver) { return solver != nullptr ? solver->rows() : 0; }

int32_t graphsolve_is_on_gpu(const graphsolve_solver* solver) {
  return solver != nullptr && solver->is_on_gpu() ? 1 : 0;
}

graphsolve_code graphsolve_array_create(graphsolve_array** array, int64_t size, int32_t memory,
                                        const graphsolve_options* options) {
  return create(array, [&] {
    return graphsolve_array{{options_of(options).device, size, enum_of(memory, Memory::shareable, "memory")}};
  });
}

graphsolve_code graphsolve_array_from_descriptor(graphsolve_array** array, int descriptor, int64_t size,
                                                 const graphsolve_options* options) {
  return create(array, [&] {
    return graphsolve_array{Array::from_descriptor(options_of(options).device, descriptor, size)};
  });
}

graphsolve_code graphsolve_array_export(const graphsolve_array* array, int* descriptor) {
  return guarded([&] {
    int& place = given(descriptor, "the place for the descriptor");
    place = given(array, "the array").export_descriptor();
  });
}

graphsolve_code graphsolve_array_upload(graphsolve_array* array, const double* values,
                                        graphsolve_stream stream) {
  return guarded([&] {
    const double* first = &given(values, "values");
    given(array, "the array").upload({first, first + array->size()}, stream);
  });
}

graphsolve_code graphsolve_array_download(const graphsolve_array* array, double* values,
                                          graphsolve_stream stream) {
  return guarded(
      [&] { std::ranges::copy(given(array, "the array").download(stream), &given(values, "values")); });
}

double* graphsolve_array_data(graphsolve_array* array) { return array != nullptr ? array->data() : nullptr; }

void graphsolve_array_destroy(graphsolve_array* array) { delete array; }
