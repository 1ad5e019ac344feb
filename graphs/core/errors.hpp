#pragma once

#include <cstddef>
#include <stdexcept>

namespace graphsolve {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller's input is wrong; the message says where and what is allowed.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The input is fine but the machine failed: no GPU, a CUDA error, an unwritable file.
class MachineError : public Error {
 public:
  using Error::Error;
};

class OutOfMemory : public MachineError {
 public:
  OutOfMemory(std::size_t needed_bytes, std::size_t free_bytes);
};

}  // namespace graphsolve
