#pragma once

#include <functional>

#include "solver/amr/forest.hpp"

namespace graphsolve::testing {

/// A forest with one vector on it, regridded by estimates that the test makes up.
class TestForest {
 public:
  TestForest(Executor& executor, const Grid& root, const std::array<bool, 3>& periodic = {},
             const RunOptions& run = {});

  /// Splits the leaves for which `error` is above 1, and merges families that are all below 0.5.
  RegridResult regrid(const std::function<double(const Block&)>& error, Count max_cells = 1'000'000'000);
  /// Splits about that share of the leaves, and merges a few families.
  void regrid_at_random(double share, unsigned seed);

  Forest& forest() { return forest_; }
  std::vector<Block> blocks() const;
  Buffer<double>& u() { return u_; }

 private:
  Executor& executor_;
  Forest forest_;
  Buffer<double> u_;
};

}  // namespace graphsolve::testing
