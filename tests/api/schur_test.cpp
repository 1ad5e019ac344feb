#include "tests/support/expect_error.hpp"
#include "tests/support/refreshing.hpp"

namespace graphsolve::testing {
namespace {

class Schur : public EmbeddingTest {
 protected:
  static Options by_name() {
    Options chosen = options();
    chosen.rtol = 1e-8;
    chosen.preconditioner = PreconditionerKind::schur;
    return chosen;
  }
};
GS_ON_EVERY_EXECUTOR(Schur);

TEST_P(Schur, FindsTheBlocksInAnyOrder) {
  for (const double viscosity : {1.0, 1e-2, 0.0}) {
    RefreshedSolver solver(shuffled_matrix(staggered_flow(20, viscosity, 1 - viscosity)), by_name());
    EXPECT_TRUE(mentions(solver->choice(), {"gmres", "first block's 760 rows", "complement's 399"}));
    EXPECT_LE(solver.iterations(), 40);
  }
}

TEST_P(Schur, IsTheDefaultForALargerSaddlePoint) {
  Options chosen = by_name();
  chosen.preconditioner = PreconditionerKind::automatic;
  RefreshedSolver solver(staggered_flow(42, 1, 0), chosen);
  EXPECT_TRUE(mentions(solver->choice(), {"with schur", "saddle point, with 1763 constraints"}));
  EXPECT_LE(solver.iterations(), 40);
}

TEST_P(Schur, ARefreshFollowsFromStokesToDarcy) {
  RefreshedSolver solver(staggered_flow(20, 1, 0), by_name());
  EXPECT_LE(solver.iterations(), 40);
  EXPECT_LE(solver.iterations_with(staggered_flow(20, 1e-6, 100).values), 40);
}

TEST_P(Schur, HasTheBitsOfTheCpu) {
  Options chosen = by_name();
  chosen.reproducible = true;
  RefreshedSolver here(staggered_flow(16, 1, 0.1), chosen);
  chosen.device = Device::cpu(2);
  RefreshedSolver there(staggered_flow(16, 1, 0.1), chosen);
  EXPECT_EQ(here.iterations(), there.iterations());
  EXPECT_EQ(here.x(), there.x());
}

TEST_P(Schur, AMultiplierCanHoldASealedRegion) {
  constexpr Index rows = 30 * 30;
  Entries entries = entries_of(laplacian(2, 30, 0));
  for (Index row = 0; row < rows; ++row) entries.insert(entries.end(), {{row, rows, 1e-3}, {rows, row, 1e-3}});
  EXPECT_LE(RefreshedSolver(square(rows + 1, entries), by_name()).iterations(), 20);
}

TEST_P(Schur, TakesTheUsersBlocks) {
  const SparseMatrix a = laplacian(2, 12);
  Options chosen = by_name();
  const auto refuses_with = [&](std::initializer_list<std::string> parts) {
    return refuses([&] { Solver(arrays_of(a), chosen); }, parts);
  };
  EXPECT_TRUE(refuses_with({"no block of constraints"}));
  const auto blocks = std::make_shared<Vector>(a.rows);
  chosen.schur_blocks = blocks;
  EXPECT_TRUE(refuses_with({"one block"}));
  blocks->at(3) = 2;
  EXPECT_TRUE(refuses_with({"2 for row 4"}));
  blocks->at(3) = blocks->at(70) = 1;
  EXPECT_LE(RefreshedSolver(a, chosen).iterations(), 20);
  chosen.method = Method::cg;
  EXPECT_TRUE(refuses_with({"schur is not symmetric"}));
  chosen.method = Method::gmres;
  blocks->pop_back();
  EXPECT_TRUE(refuses_with({"143 values", "144 rows"}));
}

}  // namespace
}  // namespace graphsolve::testing
