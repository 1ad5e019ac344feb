#pragma once

#include <cstddef>
#include <stdexcept>

#include "graphsolve/export.h"

namespace graphsolve {

class GRAPHSOLVE_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller's input is wrong; the message says where and what is allowed.
class GRAPHSOLVE_API InputError : public Error {
 public:
  using Error::Error;
};

/// The input is fine but the machine failed: no GPU, a CUDA error, an unwritable file.
class GRAPHSOLVE_API MachineError : public Error {
 public:
  using Error::Error;
};

class GRAPHSOLVE_API OutOfMemory : public MachineError {
 public:
  OutOfMemory(std::size_t needed_bytes, std::size_t free_bytes);

  /// Both figures describe the allocation that failed.
  std::size_t needed_bytes() const { return needed_bytes_; }
  std::size_t free_bytes() const { return free_bytes_; }

 private:
  std::size_t needed_bytes_, free_bytes_;
};

}  // namespace graphsolve
