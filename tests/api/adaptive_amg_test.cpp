#include "apps/solverbench/hard_matrices.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/refreshing.hpp"

namespace graphsolve::testing {
namespace {

/// What AMG finds in a matrix by itself. The systems are small, so it is asked for by name.
class AdaptiveAmg : public EmbeddingTest {
 protected:
  static Options with_amg(const AmgOptions& amg = {}) {
    Options chosen = options();
    chosen.rtol = 1e-8;
    chosen.preconditioner = PreconditionerKind::amg;
    chosen.amg = amg;
    return chosen;
  }

  /// It also refreshes, and compares the bits with those of the CPU.
  static void expect_quick(const SparseMatrix& a, Count most, const std::string& finding,
                           const AmgOptions& amg = {}) {
    RefreshedSolver solver(a, with_amg(amg));
    EXPECT_TRUE(mentions(solver->choice(), {finding}));
    const Count iterations = solver.iterations();
    EXPECT_LE(iterations, most) << solver->choice();
    EXPECT_NEAR(solver.iterations_with(times(-3, a.values)), iterations, 1 + 0.2 * iterations);
    if (!is_one_graph()) return;
    Options same = with_amg(amg);
    same.reproducible = true;
    RefreshedSolver here(a, same);
    same.device = Device::cpu(2);
    RefreshedSolver there(a, same);
    EXPECT_EQ(here.iterations(), there.iterations());
    EXPECT_EQ(here.x(), there.x());
  }
};
GS_ON_EVERY_EXECUTOR(AdaptiveAmg);

TEST_P(AdaptiveAmg, FindsRigidBodyModes) {
  expect_quick(bench::elastic_box({16, 4, 4}, 0.3), 24,
               "3 unknowns a node, as in elasticity, so the levels keep the rigid");
  expect_quick(bench::elastic_box({80, 10}, 0.3), 24,
               "2 unknowns a node, as in elasticity, so the levels keep the rigid");
}

TEST_P(AdaptiveAmg, SmoothsHarderWhenNearlyIncompressible) {
  expect_quick(bench::elastic_box({9, 4, 4}, 0.499), 80, "slow in a trial");
}

TEST_P(AdaptiveAmg, TakesCoordinates) {
  const std::vector<Index> elements{16, 4, 4};
  const SparseMatrix a = bench::elastic_box(elements, 0.3);
  Vector coordinates = bench::elastic_box_coordinates(elements);
  for (double& value : coordinates) value += 1e4;
  const auto hint = [&] { return AmgOptions{.coordinates = std::make_shared<const Vector>(coordinates)}; };
  expect_quick(a, 22, "amg", hint());
  EXPECT_TRUE(refuses([&] { Solver(arrays_of(laplacian(2, 12)), with_amg(hint())); }, {"set block_size"}));
  coordinates[5] = std::nan("");
  EXPECT_TRUE(refuses([&] { Solver(arrays_of(a), with_amg(hint())); }, {"coordinates", "not finite"}));
  coordinates.pop_back();
  EXPECT_TRUE(refuses([&] { Solver(arrays_of(a), with_amg(hint())); }, {"1199 values", "400 nodes"}));
}

TEST_P(AdaptiveAmg, FindsTheModeOfAScaledMatrix) {
  const Vector scales = random_scales(Count{48} * 48, 4, 2);
  expect_quick(scaled(laplacian(2, 48), scales, scales), 22, "slow mode is not the constant");
}

TEST_P(AdaptiveAmg, WidensInterpolationForRotatedAnisotropy) {
  expect_quick(bench::rotated(64, 10), 20, "does not follow the mesh");
}

TEST_P(AdaptiveAmg, TakesNoStretchedScalarProblemForElasticity) {
  for (const Index side : {37, 40}) {
    // This leaves 1e-6 of the diffusion along x.
    SparseMatrix a = bench::rotated(side, 90);
    const Vector across = bench::rotated(side, 0).values;
    for (Count n = 0; n < a.nonzeros(); ++n) a.values[n] -= 0.998e-3 * across[n];
    const Solver solver(arrays_of(a), with_amg());
    EXPECT_FALSE(mentions(solver.choice(), {"elasticity"}));
  }
}

TEST_P(AdaptiveAmg, CoarsensAFlowClassically) {
  expect_quick(bench::vortex(14), 10, "coarsening is classical");
}

TEST_P(AdaptiveAmg, UpwindsACentralFlow) {
  constexpr Index side = 32;
  Entries entries = entries_of(laplacian(2, side));
  for (MatrixEntry& entry : entries) {
    if (entry.column != entry.row) entry.value += entry.column > entry.row ? 3.5 : -3.5;
  }
  expect_quick(square(Count{side} * side, entries), 35, "upwinded copy");
}

TEST_P(AdaptiveAmg, EveryCoarseningGoesWithEverySmoother) {
  const SparseMatrix a = laplacian(2, 30);
  for (const AmgCoarsening coarsening : {AmgCoarsening::aggregation, AmgCoarsening::classical}) {
    for (const AmgSmoother smoother : {AmgSmoother::chebyshev, AmgSmoother::jacobi}) {
      const auto iterations = [&](int sweeps) {
        return RefreshedSolver(a, with_amg({.coarsening = coarsening, .smoother = smoother, .sweeps = sweeps}))
            .iterations();
      };
      const Count with_two = iterations(2);
      EXPECT_LE(with_two, 14);
      EXPECT_LE(iterations(3), with_two);
      EXPECT_LT(iterations(8), with_two);
    }
  }
  EXPECT_TRUE(refuses([&] { Solver(arrays_of(a), with_amg({.sweeps = 1})); }, {"sweeps is 1"}));
  EXPECT_TRUE(refuses(
      [&] { Solver(arrays_of(a), with_amg({.block_size = 2, .coarsening = AmgCoarsening::classical})); },
      {"classical", "block_size"}));
}

TEST_P(AdaptiveAmg, StoresByDiagonalsWhateverTheOrderWithinRows) {
  const SparseMatrix a = laplacian(2, 182);
  SparseMatrix untidy{a.rows, a.rows, {0}, {}, {}};
  for (Index row = 0; row < a.rows; ++row) {
    for (Index n = a.offsets[row + 1]; n-- > a.offsets[row];) {
      const int copies = a.columns[n] == row ? 2 : 1;
      untidy.columns.insert(untidy.columns.end(), copies, a.columns[n]);
      untidy.values.insert(untidy.values.end(), copies, a.values[n] / copies);
    }
    untidy.offsets.push_back(static_cast<Index>(untidy.nonzeros()));
  }
  const Count iterations = RefreshedSolver(a, with_amg()).iterations();
  EXPECT_LE(iterations, 12);
  EXPECT_NEAR(RefreshedSolver(untidy, with_amg()).iterations(), iterations, 1);
}

}  // namespace
}  // namespace graphsolve::testing
