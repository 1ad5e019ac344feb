#pragma once

#include <atomic>

namespace graphsolve {

/// Tells a forked child that something was started in an ancestor. Threads and CUDA do not survive a fork.
class ForkMark {
 public:
  /// Only the first call counts.
  void set();
  bool is_inherited() const;

 private:
  static constexpr int unset = -1;
  std::atomic<int> generation_{unset};
};

}  // namespace graphsolve
