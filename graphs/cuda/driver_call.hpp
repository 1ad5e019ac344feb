#pragma once

#include <cudaTypedefs.h>

#include "graphs/cuda/handles.hpp"

namespace graphsolve {

constexpr unsigned first_version_with_virtual_memory = 10020;

/// The function as CUDA `version` declares it. It throws MachineError if the driver lacks it.
void* find_driver_function(const char* name, unsigned version);

/// A function of the driver. It is looked up at run time, so that programs start on a machine with no driver.
template <class Pointer>
class DriverCall {
 public:
  explicit DriverCall(const char* name, unsigned version = first_version_with_virtual_memory)
      : name_(name), function_(reinterpret_cast<Pointer>(find_driver_function(name, version))) {}

  template <class... Arguments>
  CUresult operator()(Arguments... arguments) const noexcept {
    return function_(arguments...);
  }
  /// It returns false when memory has run out. Other failures throw.
  bool succeeded(CUresult result) const {
    if (result != CUDA_ERROR_OUT_OF_MEMORY) check(result);
    return result == CUDA_SUCCESS;
  }
  // The runtime numbers its errors as the driver does.
  void check(CUresult result) const { check_cuda(static_cast<cudaError_t>(result), name_); }

 private:
  const char* name_;
  Pointer function_;
};

}  // namespace graphsolve
