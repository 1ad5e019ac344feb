#pragma once

#include <memory>
#include <vector>

#include "graphsolve/device.hpp"

namespace graphsolve {

/// The kind of memory that an Array has. On the CPU all three are host memory.
enum class Memory {
  device,
  managed,    ///< the host can use its pointer too
  shareable,  ///< device memory that another process can map
};

/// Doubles in a device's memory, zero at first.
class GRAPHSOLVE_API Array {
 public:
  Array(const Device& device, std::int64_t size, Memory memory = Memory::device);
  Array(const Device& device, const std::vector<double>& values, Memory memory = Memory::device);
  Array(const Device& device, std::initializer_list<double> values)
      : Array(device, std::vector<double>(values)) {}
  Array(Array&& other) noexcept;
  Array& operator=(Array&& other) noexcept;
  ~Array();

  /// Maps another process's array, without a copy. Both must use the same device. The caller
  /// keeps the descriptor.
  static Array from_descriptor(const Device& device, int descriptor, std::int64_t size);
  /// Returns a new file descriptor, which the caller must close. The array must be `Memory::shareable`.
  int export_descriptor() const;

  double* data();
  const double* data() const;
  std::int64_t size() const;

  /// Both copies come after the work on `stream`, and have ended when the call returns.
  void upload(const std::vector<double>& values, StreamHandle stream = nullptr);
  std::vector<double> download(StreamHandle stream = nullptr) const;

 private:
  struct State;
  explicit Array(std::unique_ptr<State> state);
  State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace graphsolve
