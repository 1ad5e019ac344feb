#include "tests/support/meshes.hpp"

#include <random>

#include "tests/support/dense.hpp"

namespace graphsolve::testing {

TestForest::TestForest(Executor& executor, const Grid& root, const std::array<bool, 3>& periodic,
                       const RunOptions& run)
    : executor_(executor), forest_(executor, root, periodic, 10'000'000, run) {
  forest_.layout().fit(executor, u_);
  u_.upload(random_vector(u_.size()));
}

RegridResult TestForest::regrid(const std::function<double(const Block&)>& error, Count max_cells) {
  std::vector<BlockEstimate> estimates;
  for (const Block& block : blocks()) estimates.push_back({block.is_leaf() ? error(block) : 0});
  executor_.copy(forest_.estimates().data, estimates.data(), estimates.size() * sizeof(BlockEstimate));
  const RegridResult result = forest_.regrid({1, 0.5, deepest_level, max_cells}, {u_.data()});
  forest_.layout().fit(executor_, u_);
  return result;
}

void TestForest::regrid_at_random(double share, unsigned seed) {
  std::mt19937 random(seed);
  regrid([&](const Block& /*block*/) {
    const double draw = static_cast<double>(random() % 1000) / 1000;
    if (draw < share) return 2.0;
    return draw < share + 0.05 ? 0.7 : 0.0;
  });
}

std::vector<Block> TestForest::blocks() const {
  return to_host(executor_, View<Block>{forest_.mesh().blocks, forest_.slots()});
}

}  // namespace graphsolve::testing
