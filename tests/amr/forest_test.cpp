#include <set>

#include "graphs/cpu/cpu_executor.hpp"
#include "solver/amr/leaves.hpp"
#include "tests/support/dense.hpp"
#include "tests/support/executors.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/meshes.hpp"

namespace graphsolve::testing {
namespace {

double volume_of(const Grid& box) {
  return (box.upper[0] - box.lower[0]) * (box.upper[1] - box.lower[1]) * (box.upper[2] - box.lower[2]);
}

/// By a face, an edge or a corner, in the unit box.
bool touch(const Grid& a, const Grid& b, const std::array<bool, 3>& periodic) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto overlaps = [&](double shift) {
      return a.lower[axis] <= b.upper[axis] + shift + 1e-12 && b.lower[axis] + shift <= a.upper[axis] + 1e-12;
    };
    const bool wraps_round = periodic[axis] && (overlaps(1) || overlaps(-1));
    if (!overlaps(0) && !wraps_round) return false;
  }
  return true;
}

int largest_level_step(const std::vector<Patch>& leaves, const std::array<bool, 3>& periodic) {
  int largest = 0;
  for (const Patch& a : leaves) {
    for (const Patch& b : leaves) {
      if (a.level - b.level > largest && touch(a.grid, b.grid, periodic)) largest = a.level - b.level;
    }
  }
  return largest;
}

class Forests : public ExecutorTest {
 protected:
  PatchField leaves_of(TestForest& mesh) { return download_leaves(executor(), mesh.forest(), mesh.u().view()); }

  long double integral(TestForest& mesh) {
    const PatchField field = leaves_of(mesh);
    const std::size_t cells = field.values.size() / field.patches.size();
    long double sum = 0;
    for (std::size_t n = 0; n < field.values.size(); ++n)
      sum += field.values[n] * volume_of(field.patches[n / cells].grid);
    return sum / static_cast<double>(cells);
  }
};
GS_ON_EVERY_EXECUTOR(Forests);

TEST_P(Forests, RandomRegridsKeepTheBalanceTheCoverAndTheIntegral) {
  for (const auto& [root, periodic] : {std::pair(Grid{1, {24}}, std::array{true, false, false}),
                                       {Grid{2, {24, 16}}, {false, false, false}},
                                       {Grid{2, {8, 16}}, {true, true, false}},
                                       {Grid{3, {16, 8, 16}}, {false, false, true}}}) {
    TestForest mesh(executor(), root, periodic, run_options());
    const long double before = integral(mesh);
    bool shrank = false;
    for (unsigned round = 0; round < 12; ++round) {
      const Count cells = mesh.forest().leaf_cells();
      const bool is_large = cells > Count{150} * mesh.forest().mesh().block_cells();
      mesh.regrid_at_random(is_large || round % 5 == 4 ? 0.002 : 0.3, round);
      shrank = shrank || mesh.forest().leaf_cells() < cells;

      const PatchField field = leaves_of(mesh);
      ASSERT_LE(largest_level_step(field.patches, periodic), 1);
      double volume = 0;
      std::set<std::array<double, 3>> corners;
      for (const Patch& leaf : field.patches) {
        volume += volume_of(leaf.grid);
        corners.insert(leaf.grid.lower);
      }
      EXPECT_NEAR(volume, 1, 1e-12);
      EXPECT_EQ(corners.size(), field.patches.size());
      EXPECT_EQ(std::ssize(field.values), mesh.forest().leaf_cells());
      EXPECT_NEAR(integral(mesh), before, 1e-15);
    }
    EXPECT_GE(mesh.forest().most_levels(), 4);
    EXPECT_TRUE(shrank);
  }
}

TEST_P(Forests, OneDeepCornerRipplesOutwards) {
  TestForest mesh(executor(), {2, {16, 16}}, {}, run_options());
  // The block just below and left of the centre touches all four roots.
  const auto at_centre = [](const Block& block) {
    return block.at[0] == (1 << block.level) - 1 && block.at[1] == block.at[0] ? 2 : 0.7;
  };
  for (int level = 1; level <= 10; ++level) mesh.regrid(at_centre);
  // Rings of 12 leaves on levels 1 to 9, and at the centre three leaves and a family.
  EXPECT_EQ(mesh.forest().leaf_cells(), (9 * 12 + 3 + 4) * 64);
  EXPECT_EQ(mesh.forest().levels(), 11);
  EXPECT_EQ(mesh.forest().graph_counts().instantiations, uses_graphs() ? 1 : 0);
}

TEST_P(Forests, NumberBlocksAsTheCpuDoes) {
  const auto cpu = make_cpu_executor({.threads = 1});
  TestForest mesh(executor(), {2, {128, 96}}, {true, false, false}, run_options());
  TestForest reference(*cpu, {2, {128, 96}}, {true, false, false});
  for (unsigned round = 0; round < 6; ++round) {
    for (TestForest* each : {&mesh, &reference}) each->regrid_at_random(round % 2 == 0 ? 0.25 : 0.01, round);
  }
  const PatchField expected = download_leaves(*cpu, reference.forest(), reference.u().view());
  EXPECT_TRUE(leaves_of(mesh).patches == expected.patches);
  EXPECT_EQ(max_difference(leaves_of(mesh).values, expected.values), 0);
  EXPECT_EQ(mesh.forest().child_launches(), reference.forest().child_launches());
}

TEST_P(Forests, ThousandsOfBlocksSplitAtOnceAndStorageStaysInPlace) {
  TestForest mesh(executor(), {2, {640, 640}}, {}, run_options());
  const double* vector = mesh.u().data();
  const Block* blocks = mesh.forest().mesh().blocks;
  const long double before = integral(mesh);
  EXPECT_TRUE(mesh.regrid([](const Block& /*block*/) { return 2; }).changed);
  EXPECT_EQ(mesh.forest().leaf_cells(), 1280 * 1280);
  EXPECT_EQ(mesh.forest().child_launches(), 256);
  EXPECT_EQ(mesh.u().data(), vector);
  EXPECT_EQ(mesh.forest().mesh().blocks, blocks);
  EXPECT_NEAR(integral(mesh), before, 1e-15);
}

TEST_P(Forests, FreedSlotsAreUsedAgain) {
  TestForest mesh(executor(), {2, {32, 32}}, {}, run_options());
  for (int column = 0; column < 12; ++column) {
    mesh.regrid([&](const Block& block) { return block.level == 0 && block.at[0] == column % 4 ? 2 : 0; });
  }
  EXPECT_EQ(mesh.forest().leaf_cells(), (12 + 16) * 64);
  EXPECT_EQ(mesh.forest().slots(), 16 + 2 * 16);
}

TEST_P(Forests, NewCellsHoldTheMeansOfAParabola) {
  const Grid root{3, {8, 8, 8}};
  const auto mean_in = [](const Grid& grid, Count index) {
    const SpaceTime p = grid.centre(grid.cell(index), 0);
    return (p[0] * p[0] + grid.spacing(0) * grid.spacing(0) / 12) * p[1] - 3 * p[1] * p[2] + p[2];
  };
  TestForest mesh(executor(), root, {}, run_options());
  Vector means(512);
  for (Count n = 0; n < 512; ++n) means[n] = mean_in(root, n);
  mesh.u().upload(means);
  mesh.regrid([](const Block& /*block*/) { return 2; });
  const PatchField field = leaves_of(mesh);
  ASSERT_EQ(field.values.size(), 4096U);
  for (Count n = 0; n < 4096; ++n)
    ASSERT_NEAR(field.values[n], mean_in(field.patches[n / 512].grid, n % 512), 1e-14);
}

TEST_P(Forests, ARegridThatDoesNotFitChangesNothing) {
  TestForest mesh(executor(), {2, {512, 512}}, {}, run_options());
  const Vector before = mesh.u().download();
  const auto all = [](const Block& /*block*/) { return 2; };
  EXPECT_EQ(mesh.regrid(all, 1024 * 1024 - 1).outcome, RegridOutcome::too_many_cells);
  executor().limit_memory(executor().held_bytes() + (1U << 20));
  EXPECT_EQ(mesh.regrid(all).outcome, RegridOutcome::out_of_room);
  EXPECT_EQ(mesh.forest().levels(), 1);
  EXPECT_EQ(mesh.u().download(), before);
}

TEST(RootGrid, IsRefusedWithTheNearestAllowedCounts) {
  EXPECT_TRUE(refuses([] { require_whole_blocks({3, {61, 3, 64}}); },
                      {"multiples of 8", "[61, 3, 64] is [64, 8, 64]"}));
}

}  // namespace
}  // namespace graphsolve::testing
