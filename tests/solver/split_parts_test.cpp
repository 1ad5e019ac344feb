#include <gtest/gtest.h>

#include <map>

#include "graphs/cpu/host_group.hpp"
#include "solver/preconditioners/split/block_kernels.hpp"
#include "solver/preconditioners/split/linking_kernels.hpp"

namespace graphsolve::testing {
namespace {

// The longer rows do not fit in the lanes' queues. Small whole values make every sum exact.
TEST(SplitParts, LinksMergeAsInAMap) {
  for (const auto& [lanes, count, neighbours] :
       {std::array{1, 0, 1}, {1, 40, 8}, {2, 30, 9}, {1, 200, 50}, {8, 900, 300}}) {
    std::vector<SummedLink> links;
    std::map<Index, double> expected;
    for (int n = 0; n < count; ++n) {
      links.push_back({(n * n + 37 * n + n / 3) % neighbours, {}, static_cast<double>(n % 9)});
      expected[links.back().neighbour] += links.back().value;
    }
    std::vector<LinkQueue<SummedLink>> queues(lanes);
    const detail::HostGroup group{lanes, queues.data(), false};
    const auto offer_all = [&](int lane) {
      for (std::size_t n = lane; n < links.size(); n += queues.size()) queues[lane].offer(links[n]);
    };
    group.run([&](int lane) {
      queues[lane].restart(nowhere);
      offer_all(lane);
    });
    std::vector<std::pair<const Index, double>> found;
    for_each_merged<SummedLink>(
        group, offer_all, [&](const SummedLink& link) { found.emplace_back(link.neighbour, link.value); });
    EXPECT_EQ(found, std::vector(expected.begin(), expected.end())) << count;
  }
}

TEST(SplitParts, CellsTakeTheLowestLabelOfTheirSet) {
  CellSets sets;
  for (const auto& [one, other] : {std::pair(7, 6), {4, 5}, {5, 7}, {1, 3}, {6, 2}, {2, 4}})
    sets.unite(one, other);
  const std::array<std::uint32_t, block_cells> expected{0, 1, 2, 1, 2, 2, 2, 2};
  for (int n = 0; n < block_cells; ++n) EXPECT_EQ(sets.lowest.of(n), expected.at(n)) << n;
}

TEST(SplitParts, ShortFloatsRoundToTheNearestAtAnySize) {
  for (const int exponent : {-120, 0, 120}) {
    for (const auto& [given, nearest] :
         {std::pair(0.0F, 0.0F), {255.4F, 255.0F}, {255.6F, 256.0F}, {256.9F, 256.0F}})
      EXPECT_EQ(static_cast<float>(ShortFloat(std::ldexp(given, exponent - 8))),
                std::ldexp(nearest, exponent - 8));
  }
}

}  // namespace
}  // namespace graphsolve::testing
