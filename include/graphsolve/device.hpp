#pragma once

#include <cstdint>
#include <string>

#include "graphsolve/errors.hpp"

namespace graphsolve {

/// A cudaStream_t. Null is CUDA's default stream; the CPU ignores it.
using StreamHandle = CUstream_st*;

enum class DeviceKind { automatic, gpu, cpu };

/// Where to run. Making one does not start CUDA.
struct GRAPHSOLVE_API Device {
  static constexpr int current = -1;

  DeviceKind kind = DeviceKind::automatic;
  /// CUDA's number for the GPU. `current` takes the calling thread's current one.
  int ordinal = current;
  /// How many threads the CPU uses. 0 takes OpenMP's default.
  int threads = 0;

  /// Takes the calling thread's current GPU if there is one, and otherwise the CPU. A GPU that is older than
  /// this build counts as none. One that is full, or cannot load the kernels, gives OutOfMemory or MachineError
  /// when it is used.
  static Device best() { return {}; }
  static Device gpu(int ordinal = current) { return {DeviceKind::gpu, ordinal}; }
  static Device cpu(int threads = 0) { return {DeviceKind::cpu, current, threads}; }

  /// `is_gpu` and `name` throw MachineError if a GPU is demanded and there is none, or if there is one and it
  /// fails.
  bool is_gpu() const;
  std::string name() const;

  friend bool operator==(const Device& a, const Device& b) {
    return a.kind == b.kind && a.ordinal == b.ordinal && a.threads == b.threads;
  }
};

/// How a GPU runs loops. The CPU has one way and ignores this.
enum class Mode {
  loop,    ///< WHILE nodes: a whole solve is one graph launch
  replay,  ///< the host relaunches a captured body and reads its condition
  stream,  ///< plain launches
};

/// How often each kind of CUDA call has really been made.
struct GRAPHSOLVE_API GraphCounts {
  std::int64_t captures = 0;
  std::int64_t instantiations = 0;
  std::int64_t updates = 0;
  std::int64_t launches = 0;
  std::int64_t host_syncs = 0;

  GraphCounts& operator+=(const GraphCounts& more);
};

}  // namespace graphsolve
