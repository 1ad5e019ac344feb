#pragma once

namespace graphsolve {

/// What became of the launches that a nested kernel made. It lives in device memory, and starts at zero.
struct LaunchLog {
  /// CUDA's "invalid configuration".
  static constexpr int bad_item_count = 9;

  /// Each child adds itself when it runs.
  int children = 0;
  /// CUDA's number for the first failure.
  int error = 0;

  /// Call it on a copy on the host. It throws MachineError if a launch failed.
  void check() const;
};

}  // namespace graphsolve
