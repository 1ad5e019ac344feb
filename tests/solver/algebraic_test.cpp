#include "graphs/cpu/cpu_executor.hpp"
#include "solver/preconditioners/amg/algebraic_multigrid.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/matrices.hpp"
#include "tests/support/solving.hpp"

namespace graphsolve::testing {
namespace {

const Options amg_cg{Method::cg, PreconditionerKind::amg};

std::unique_ptr<AlgebraicMultigrid> planned(const CsrOperator& a, const AmgOptions& options = {}) {
  auto amg = std::make_unique<AlgebraicMultigrid>(a.executor());
  amg->plan(a, {.amg = options});
  return amg;
}

class Algebraic : public SolverTest {
 protected:
  /// Checks the residual independently.
  Count iterations(const SparseMatrix& a, const Options& options = amg_cg, bool singular = false) {
    const Vector b = singular ? without_mean(random_vector(a.rows)) : random_vector(a.rows);
    const Solution solution = solve(a, b, options, {}, singular);
    EXPECT_EQ(name_of(solution.status), "converged");
    EXPECT_LE(relative_residual(a, b, solution.x), 1.01 * options.rtol);
    return solution.iterations;
  }
};
GS_ON_EVERY_EXECUTOR(Algebraic);

SparseMatrix times(SparseMatrix a, double factor) {
  for (double& value : a.values) value *= factor;
  return a;
}

SparseMatrix jumping(Index side) {
  return laplacian(2, side, 1, [side](Index point, int) {
    return (point % side / 8 + point / side / 8) % 2 != 0 ? 1e4 : 1;
  });
}

/// The outer points of a square with no walls, fixed by an identity row or else by a penalty.
SparseMatrix with_boundary_rows(Index side, bool identity) {
  Entries entries;
  for (MatrixEntry entry : entries_of(times(laplacian(2, side, 0), 1e4))) {
    const bool outer = (entry.row + 1) % side < 2 || (entry.row / side + 1) % side < 2;
    if (outer && entry.row == entry.column) entry.value = identity ? 1 : 1e30;
    if (!outer || !identity || entry.row == entry.column) entries.push_back(entry);
  }
  return square(Count{side} * side, entries);
}

TEST_P(Algebraic, IterationsDoNotGrowWithSizeOrOrder) {
  const auto in_either_order = [&](int dimensions, Index side) {
    const SparseMatrix a = laplacian(dimensions, side);
    const Count in_order = iterations(a);
    const Count shuffled = iterations(shuffled_matrix(a));
    EXPECT_LE(shuffled, in_order + 2) << a.rows;
    return std::max(in_order, shuffled);
  };
  for (const auto& [dimensions, small_side, large_side] : {std::tuple(2, 32, 128), {3, 12, 32}}) {
    const Count small = in_either_order(dimensions, small_side);
    EXPECT_LE(small, 16) << dimensions;
    EXPECT_LE(in_either_order(dimensions, large_side), small + 4) << dimensions;
  }
  // On a line the count does grow with each level, so it is only bounded.
  EXPECT_LE(in_either_order(1, 2000), 20);
}

TEST_P(Algebraic, FollowsJumpsAndAnisotropy) {
  EXPECT_LE(iterations(jumping(64)), 25);
  EXPECT_LE(iterations(laplacian(2, 64, 1, [](Index, int axis) { return axis == 0 ? 1e-4 : 1; })), 25);
}

TEST_P(Algebraic, ScaleSignAndPrecisionDoNotMatter) {
  const SparseMatrix a = laplacian(2, 40);
  const Count expected = iterations(a);
  for (const double factor : {-1.0, 0x1p-400, 0x1p400})
    EXPECT_EQ(iterations(times(a, factor)), expected) << factor;
  Options options = amg_cg;
  options.precision = Precision::full;
  EXPECT_NEAR(iterations(a, options), expected, 1);
  EXPECT_LE(iterations(a, stopping_at(amg_cg, 1e-13)), 2 * expected);
}

TEST_P(Algebraic, CopesWithConstantNullSpaces) {
  for (const Index side : {3, 11, 64}) EXPECT_LE(iterations(laplacian(2, side, 0), amg_cg, true), 22) << side;
}

TEST_P(Algebraic, CopesWithBoundaryRows) {
  EXPECT_LE(iterations(with_boundary_rows(48, false)), 20);
  EXPECT_LE(iterations(with_boundary_rows(48, true), {Method::gmres, PreconditionerKind::amg}), 35);
}

TEST_P(Algebraic, CopesWithLoneAndDenseRows) {
  Entries entries = entries_of(laplacian(2, 48));
  for (Index row = 48 * 48; row < 3000; ++row) entries.push_back({row, row, 1.0 + row % 7});
  EXPECT_LE(iterations(square(3000, entries)), 20);
  for (Index row = 0; row < 2998; ++row) connect(entries, row, 2998 + row % 2, 1e-3);
  EXPECT_LE(iterations(square(3000, entries)), 25);
  const CsrOperator matrix(executor(), square(3000, entries));
  EXPECT_LT(planned(matrix)->sizes().at(1).nonzeros, matrix.nonzeros() / 2);
}

TEST_P(Algebraic, CopesWhereCoarseningStallsOrWouldFill) {
  Entries positive = entries_of(laplacian(2, 30));
  for (MatrixEntry& entry : positive) entry.value = entry.row == entry.column ? 5 : 1;
  EXPECT_LE(iterations(square(900, positive)), 20);

  Entries tangle;
  for (const MatrixEntry& entry : entries_of(random_sparse(4000, 4000, 4, 5)))
    connect(tangle, entry.row, entry.column, 1);
  for (Index row = 0; row < 4000; ++row) tangle.push_back({row, row, 1e-3});
  EXPECT_LE(iterations(square(4000, tangle)), 25);
  EXPECT_LE(iterations(to_sparse({{3}})), 2);
}

TEST_P(Algebraic, RigidBodyModesMakeElasticityEasy) {
  Options options = amg_cg;
  options.amg.block_size = 2;
  const Count translations_only = iterations(truss(40), options);
  options.amg.near_null = std::make_shared<const Vector>(rigid_body_modes(40));
  EXPECT_LE(iterations(truss(40), options), std::min<Count>(translations_only - 1, 25));
  EXPECT_TRUE(refuses([&] { iterations(truss(7), options); }, {"near_null has 9600 values", "98"}));
  EXPECT_TRUE(refuses([&] { iterations(laplacian(1, 7), options); }, {"block_size is 2", "7 rows"}));
  EXPECT_TRUE(refuses([&] { iterations(to_sparse({{1, 1}, {1, 0}})); }, {"AMG", "zero in row 2"}));
}

TEST_P(Algebraic, NewValuesAreKeptRefreshedOrRebuilt) {
  const SparseMatrix before = laplacian(2, 64);
  const SparseMatrix after = laplacian(2, 64, 1, [](Index point, int) { return std::exp(point / 1000.0); });
  const Vector b = random_vector(before.rows);
  const auto iterations_after = [&](Reuse reuse) {
    CsrOperator matrix(executor(), before);
    LinearSolver solver(executor(), run_options());
    solver.set_operator(matrix, amg_cg);
    const Solution first = solve_with(executor(), solver, b);
    const Count graphs = solver.graph_counts().instantiations;
    const auto take = [&](const SparseMatrix& next) {
      matrix.set_values({next.values.data()});
      reuse == Reuse::rebuild ? solver.set_operator(matrix, amg_cg) : solver.follow_values(reuse);
    };
    take(after);
    const Solution second = solve_with(executor(), solver, b);
    EXPECT_LE(relative_residual(after, b, second.x), 1e-8);
    take(before);
    EXPECT_TRUE(solve_with(executor(), solver, b).x == first.x);
    EXPECT_TRUE(reuse == Reuse::rebuild || solver.graph_counts().instantiations == graphs);
    return second.iterations;
  };
  EXPECT_EQ(iterations_after(Reuse::rebuild), iterations(after));
  EXPECT_NEAR(iterations_after(Reuse::refresh), iterations(after), 2);
  EXPECT_GT(iterations_after(Reuse::keep), 2 * iterations(after));
}

TEST_P(Algebraic, EveryExecutorBuildsTheSameHierarchy) {
  const auto reference = make_cpu_executor({.threads = 1});
  const AmgOptions elastic{2, std::make_shared<const Vector>(rigid_body_modes(30))};
  for (const auto& [a, options] : {std::pair(shuffled_matrix(laplacian(3, 24)), AmgOptions()),
                                   {jumping(70), {}},
                                   {swirl(50, 10), {}},
                                   {truss(30), elastic}}) {
    const CsrOperator here(executor(), a);
    const CsrOperator there(*reference, a);
    const auto found = planned(here, options);
    const auto expected = planned(there, options);
    ASSERT_GT(expected->sizes().size(), 2U);
    ASSERT_EQ(found->sizes().size(), expected->sizes().size());
    for (int level = 0; level < std::ssize(found->sizes()); ++level)
      EXPECT_TRUE(found->values(level) == expected->values(level)) << a.rows << " rows, level " << level;
  }
}

TEST_P(Algebraic, ServesGridsToo) {
  EXPECT_LE(iterations_for("grid: {cells: [40, 50]}, diffusion: 1 + x", "preconditioner: amg"), 20);
}

}  // namespace
}  // namespace graphsolve::testing
