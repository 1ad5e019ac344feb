#pragma once

#include "graphs/core/executor.hpp"

namespace graphsolve {

struct CpuOptions {
  /// 0 takes OpenMP's default.
  int threads = 0;
  /// For tests: scatter the order of cells and fill new memory with NaN, to find races and unwritten reads.
  bool scrambled = false;
};

std::unique_ptr<Executor> make_cpu_executor(const CpuOptions& options = {});

}  // namespace graphsolve
