#pragma once

#include "graphs/core/executor.hpp"

namespace graphsolve {

struct CpuOptions {
  /// 0 takes OpenMP's default.
  int threads = 0;
  /// For tests: scatter the order of cells and fill new memory with NaN, to find races and unwritten reads.
  bool scrambled = false;
  /// Set if the CPU stands in for a GPU. The caller may then hand over device memory, which is refused.
  std::string why_no_gpu{};
};

std::unique_ptr<Executor> make_cpu_executor(const CpuOptions& options = {});

}  // namespace graphsolve
