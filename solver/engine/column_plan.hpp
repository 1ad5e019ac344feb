#pragma once

#include "solver/krylov/iterative_method.hpp"
#include "solver/krylov/shared_passes.hpp"

namespace graphsolve {

/// What a plan needs besides, to solve for several right-hand sides at once.
struct ColumnPlan {
  struct Column {
    std::unique_ptr<IterativeMethod> method;
    /// These are empty unless the system is reordered.
    Buffer<double> b, x;
  };

  SharedPasses passes;
  std::vector<Column> columns{};
};

}  // namespace graphsolve
