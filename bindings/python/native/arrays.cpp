#include "arrays.hpp"

#include <cstring>

#if GRAPHSOLVE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace graphsolve::python {

bool is_on_gpu(const Tensor& array) {
  return array.device_type() == nb::device::cuda::value ||
         array.device_type() == nb::device::cuda_managed::value;
}

void require_reachable(const Tensor& array, const std::string& name, bool solver_is_on_gpu) {
  if (is_on_gpu(array) && !solver_is_on_gpu)
    throw InputError(name + " is on a GPU, but the solver runs on the CPU; make it with device='gpu'");
}

#if GRAPHSOLVE_CUDA
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw MachineError(std::string("CUDA failed: ") + cudaGetErrorString(status));
}

}  // namespace

void wait_for(StreamHandle stream) { check(cudaStreamSynchronize(stream)); }
#else
void wait_for(StreamHandle /*stream*/) {
  throw MachineError("an array is on a GPU, but this build has no CUDA");
}
#endif

void copy_bytes(void* to, const void* from, std::size_t bytes, bool involves_gpu, StreamHandle stream) {
  if (bytes == 0) return;
  if (!involves_gpu) {
    std::memcpy(to, from, bytes);
    return;
  }
#if GRAPHSOLVE_CUDA
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
#endif
  wait_for(stream);
}

void define_copies(nb::module_& module) {
  module.def("copy", [](const Tensor& to, const Tensor& from, std::uintptr_t stream) {
    if (to.nbytes() != from.nbytes()) throw InputError("the arrays of a copy differ in size");
    const nb::gil_scoped_release released;
    copy_bytes(const_cast<void*>(to.data()), from.data(), to.nbytes(), is_on_gpu(to) || is_on_gpu(from),
               stream_from(stream));
  });
  module.def("address_of", [](const Tensor& array) { return reinterpret_cast<std::uintptr_t>(array.data()); });
}

}  // namespace graphsolve::python
