#pragma once

#include "graphsolve/graphsolve.h"
#include "graphsolve/graphsolve.hpp"
#include "graphsolve/ranks.hpp"

// NOLINTBEGIN(readability-identifier-naming): the C header's opaque types.
struct graphsolve_solver : graphsolve::Solver {
  using Solver::Solver;
  using Solver::together;
};
struct graphsolve_options : graphsolve::Options {};
struct graphsolve_array : graphsolve::Array {};
// NOLINTEND(readability-identifier-naming)

// What every function of the C interface needs: exceptions become codes, and arguments are checked.
namespace graphsolve::c_interface {

class CallbackError : public Error {
 public:
  using Error::Error;
};

/// Sets this thread's last error, and returns `code`.
graphsolve_code fail(graphsolve_code code, std::string_view text) noexcept;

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

/// Guards a call that all of a solver's ranks make. `work` takes the solver.
template <class Work>
graphsolve_code collective(graphsolve_solver* solver, const Work& work) noexcept {
  return guarded([&] {
    graphsolve_code code = GRAPHSOLVE_OK;
    given(solver, "the solver").together([&] {
      if constexpr (std::is_void_v<decltype(work(*solver))>) {
        work(*solver);
      } else {
        code = work(*solver);
      }
    });
    return code;
  });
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

inline Strides strides_of(const std::int64_t* strides) { return {strides[0], strides[1], strides[2]}; }

/// A size of 0 is unknown.
template <class T>
ArrayRef<T> array_of(T* data, std::int64_t size, const Strides& strides = {}) {
  ArrayRef<T> array(data, strides);
  if (size != 0) array.size = size;
  return array;
}

Options options_of(const graphsolve_options* options);
VectorFunction function_of(graphsolve_function function, void* context);

}  // namespace graphsolve::c_interface
