#include "tests/support/expect_error.hpp"
#include "tests/support/refreshing.hpp"

namespace graphsolve::testing {
namespace {

/// Adds `weight` times a Laplacian between the pressures of `staggered_flow`, with the sign that stabilises it.
/// A last pressure is joined only to its neighbour.
SparseMatrix with_seepage(const SparseMatrix& flow, Index side, double weight) {
  Entries entries = entries_of(flow);
  const auto before_first = static_cast<Index>(flow.rows) - side * side;
  for (const MatrixEntry& entry : entries_of(laplacian(2, side, 0))) {
    if (entry.row > 0 && entry.column > 0)
      entries.push_back({before_first + entry.row, before_first + entry.column, -weight * entry.value});
  }
  connect(entries, static_cast<Index>(flow.rows) - 1, static_cast<Index>(flow.rows), -weight);
  return square(flow.rows + 1, entries);
}

SparseMatrix with_last_rows_scaled(const SparseMatrix& a, Count last, double factor) {
  Vector rows(a.rows, 1);
  std::fill(rows.end() - last, rows.end(), factor);
  return scaled(a, rows, Vector(a.rows, 1));
}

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

TEST_P(Schur, FindsAStabilisedBlockOfEitherSign) {
  Options chosen = by_name();
  chosen.preconditioner = PreconditionerKind::automatic;
  for (const double unit : {1.0, -1.0, -0.1}) {
    const SparseMatrix a = with_last_rows_scaled(with_seepage(staggered_flow(42, 1, 0), 42, 0.2), 1764, unit);
    RefreshedSolver solver(shuffled_matrix(a), chosen);
    EXPECT_TRUE(mentions(solver->choice(), {"with 1764 constraints", "amg takes the first block"}));
    EXPECT_LE(solver.iterations(), 40);
  }
}

TEST_P(Schur, FollowsASecondBlockFromWeakToStrong) {
  const auto seeping = [](double weight) { return with_seepage(staggered_flow(40, 1, 0), 40, weight); };
  RefreshedSolver solver(seeping(1), by_name());
  for (const double weight : {1e-3, 1.0, 30.0, 1e3})
    EXPECT_LE(solver.iterations_with(seeping(weight).values), 40);
}

TEST_P(Schur, AMultiplierCanHoldTheMeanPressure) {
  const SparseMatrix flow = with_seepage(staggered_flow(30, 1, 0), 30, 0.2);
  const auto last = static_cast<Index>(flow.rows);
  Entries entries = entries_of(flow);
  for (Index row = last - 900; row < last; ++row)
    entries.insert(entries.end(), {{row, last, 1e-3}, {last, row, 1e-3}});
  for (const double sign : {1.0, -1.0}) {
    RefreshedSolver solver(with_last_rows_scaled(square(last + 1, entries), 901, sign), by_name());
    EXPECT_TRUE(mentions(solver->choice(), {"amg the Schur complement's 901"}));
    EXPECT_LE(solver.iterations(), 45);
  }
}

TEST_P(Schur, MultipliersCanPrescribeABoundary) {
  constexpr Index side = 80;
  constexpr Index rows = side * side;
  for (const auto& [beside, own] : {std::pair{0.0, 0.0}, {0.25, 0.0}, {0.0, -1e-10}}) {
    Entries entries = entries_of(laplacian(2, side, 0));
    for (Index n = 0; n < side; ++n) {
      entries.push_back({rows + n, rows + n, own});
      for (Index point = std::max(n - 1, 0); point <= std::min(n + 1, side - 1); ++point) {
        const double weight = point == n ? 1 : beside;
        entries.insert(entries.end(), {{rows + n, point, weight}, {point, rows + n, weight}});
      }
    }
    RefreshedSolver solver(square(rows + side, entries), by_name());
    EXPECT_TRUE(mentions(solver->choice(), {"first block's 6400 rows"}));
    EXPECT_LE(solver.iterations(), beside == 0 ? 30 : 50);
  }
}

TEST_P(Schur, AFlowThatIsFastInOnePartIsNoSaddlePoint) {
  constexpr Index side = 80;
  Entries entries = entries_of(laplacian(2, side));
  for (Index row = 0; row < side * side / 2; ++row) {
    if (row % side != 0) entries.insert(entries.end(), {{row, row - 1, -15}, {row - 1, row, 15}});
  }
  const SparseMatrix a = square(Count{side} * side, entries);
  EXPECT_TRUE(mentions(Solver(arrays_of(a), options()).choice(), {"with amg", "flow"}));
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
