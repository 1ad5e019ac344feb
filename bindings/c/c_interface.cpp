// Errors, options and arrays.
#include "bindings/c/c_interface.hpp"

#include <algorithm>

namespace graphsolve::c_interface {
namespace {

static_assert(GRAPHSOLVE_BAD_MATRIX == static_cast<int>(Status::bad_matrix));

/// The text has a fixed size, so that reporting an error cannot fail.
thread_local std::array<char, 1024> last_error{};

}  // namespace

graphsolve_code fail(graphsolve_code code, std::string_view text) noexcept {
  *std::copy_n(text.begin(), std::min(text.size(), last_error.size() - 1), last_error.begin()) = '\0';
  return code;
}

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

}  // namespace graphsolve::c_interface

using namespace graphsolve;
using namespace graphsolve::c_interface;

const char* graphsolve_last_error() { return last_error.data(); }

graphsolve_code graphsolve_refuse(const char* text) {
  return fail(GRAPHSOLVE_INPUT_ERROR, text != nullptr ? text : "");
}

graphsolve_code graphsolve_refuse_call(const graphsolve_solver* solver, const char* text) {
  if (solver == nullptr) return graphsolve_refuse(text);
  return guarded([&] { solver->together([&] { throw InputError(text != nullptr ? text : ""); }); });
}

graphsolve_code graphsolve_agree(const graphsolve_ranks* ranks, int32_t code) {
  return guarded([&] {
    together(given(ranks, "ranks"), [&] {
      if (code == GRAPHSOLVE_INPUT_ERROR) throw InputError(last_error.data());
      if (code == GRAPHSOLVE_OUT_OF_MEMORY) throw std::bad_alloc();
      if (code != GRAPHSOLVE_OK) throw MachineError(last_error.data());
    });
  });
}

const char* graphsolve_status_name(int32_t status) {
  // The names are literals, so they end in a zero.
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
  return status >= 0 && status <= GRAPHSOLVE_BAD_MATRIX ? name_of(static_cast<Status>(status)).data()
                                                        : "unknown";
}

const char* graphsolve_version() { return version(); }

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
    AmgOptions amg = given(options, "options").amg;
    amg.block_size = block_size;
    amg.near_null.reset();
    if (count > 0)
      amg.near_null = std::make_shared<std::vector<double>>(&given(values, "values"), values + count);
    given(options, "options").amg = amg;
  });
}

void graphsolve_options_destroy(graphsolve_options* options) { delete options; }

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
