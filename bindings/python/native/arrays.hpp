#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <string>

#include "graphsolve/matrices.hpp"

namespace graphsolve::python {

namespace nb = nanobind;

/// A DLPack capsule or a buffer, which it keeps alive. Libraries such as JAX call even a new array read-only,
/// so it is Python's side that decides which ones may be written.
using Tensor = nb::ndarray<nb::ro>;

inline StreamHandle stream_from(std::uintptr_t address) {
  return reinterpret_cast<StreamHandle>(address);  // NOLINT(performance-no-int-to-ptr)
}

bool is_on_gpu(const Tensor& array);
/// The CPU must never be given a GPU's memory.
void require_reachable(const Tensor& array, const std::string& name, bool solver_is_on_gpu);

/// The array's last axis is x.
template <class T>
ArrayRef<T> ref_to(const Tensor& array) {
  ArrayRef<T> ref(static_cast<T*>(const_cast<void*>(array.data())));
  std::int64_t size = 1;
  bool is_dense = true;
  for (std::size_t axis = array.ndim(); axis-- > 0;) {
    is_dense = is_dense && (array.shape(axis) == 1 || array.stride(axis) == size);
    size *= static_cast<std::int64_t>(array.shape(axis));
  }
  if (is_dense || size == 0) {
    ref.size = size;
    return ref;
  }
  for (std::size_t axis = 0; axis < array.ndim(); ++axis)
    ref.strides.at(axis) = array.stride(array.ndim() - 1 - axis);
  return ref;
}

/// Calls `use` with an ArrayRef of doubles or of floats.
template <class Use>
auto with_reals(const Tensor& array, const Use& use) {
  if (array.dtype() == nb::dtype<float>()) return use(ref_to<float>(array));
  if (array.dtype() != nb::dtype<double>()) throw InputError("an array holds neither float64 nor float32");
  return use(ref_to<double>(array));
}

void wait_for(StreamHandle stream);
/// Copies between host or device memory of any kind, after the work on `stream`, and waits for the copy.
void copy_bytes(void* to, const void* from, std::size_t bytes, bool involves_gpu, StreamHandle stream);

void define_copies(nb::module_& module);

}  // namespace graphsolve::python
