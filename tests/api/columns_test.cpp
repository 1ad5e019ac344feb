#include "apps/solverbench/hard_matrices.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/refreshing.hpp"

namespace graphsolve::testing {
namespace {

/// Right-hand sides that share their passes, against the same ones solved alone.
class Columns : public EmbeddingTest {
 protected:
  static Options with_amg() {
    Options chosen = options();
    chosen.rtol = 1e-9;
    chosen.preconditioner = PreconditionerKind::amg;
    return chosen;
  }

  /// They differ greatly in size, the second is zero, and the third starts from its solution.
  static void expect_as_alone(const SparseMatrix& a, Count count, const Options& chosen = with_amg()) {
    Solver alone(arrays_of(a), chosen);
    Vector all_b;
    Vector all_x;
    std::vector<std::pair<SolveResult, Vector>> expected;
    for (int n = 0; n < count; ++n) {
      const Vector b = times(n == 1 ? 0 : std::pow(1e20, n), random_vector(a.rows, n));
      Vector x(a.rows, n == 1 ? 1 : 0);
      if (n == 2) std::ignore = alone.solve(b, x);
      all_b.insert(all_b.end(), b.begin(), b.end());
      all_x.insert(all_x.end(), x.begin(), x.end());
      const SolveResult result = alone.solve(b, x);
      expected.emplace_back(result, x);
    }
    Solver solver(arrays_of(a), chosen);
    const std::vector<SolveResult> results = solver.solve_many(count, all_b, all_x);
    EXPECT_GT(solver.memory_bytes(), alone.memory_bytes() + 30 * sizeof(double) * a.rows)
        << "nothing was shared";
    for (Count n = 0; n < count; ++n) {
      const auto& [result, x] = expected[n];
      const Vector found(all_x.begin() + n * a.rows, all_x.begin() + (n + 1) * a.rows);
      EXPECT_EQ(name_of(results[n].status), name_of(result.status)) << n;
      EXPECT_NEAR(results[n].iterations, result.iterations, 1) << n;
      EXPECT_NEAR(results[n].projected_out, result.projected_out, 1e-12) << n;
      EXPECT_LE(max_difference(found, x), 1e-5 * max_difference(x, Vector(a.rows))) << n;
    }
    EXPECT_EQ(solver.result().relative_residual, results.back().relative_residual);
    EXPECT_EQ(solver.residual_history().back(), results.back().relative_residual);
  }
};
GS_ON_EVERY_EXECUTOR(Columns);

TEST_P(Columns, EachHasItsOwnResult) {
  expect_as_alone(laplacian(2, 40), 13);
  expect_as_alone(laplacian(2, 40, 0), 5);
  expect_as_alone(bench::vortex(10), 9);
  expect_as_alone(bench::elastic_box({30, 6}, 0.3), 4);
}

TEST_P(Columns, ByDiagonals) { expect_as_alone(laplacian(3, 32), 4); }

TEST_P(Columns, EachHasItsOwnLimit) {
  Options chosen = with_amg();
  chosen.max_iterations = 3;
  expect_as_alone(laplacian(2, 40), 6, chosen);
}

TEST_P(Columns, AFailedOneSpoilsNoOther) {
  const SparseMatrix a = laplacian(2, 30);
  Solver solver(arrays_of(a), with_amg());
  Vector b = random_vector(4 * a.rows);
  b[a.rows + 7] = std::nan("");
  Vector x(b.size());
  const std::vector<SolveResult> results = solver.solve_many(4, b, x);
  for (int n = 0; n < 4; ++n) EXPECT_EQ(name_of(results[n].status), n == 1 ? "not_finite" : "converged");
}

TEST_P(Columns, AllFallBack) {
  Entries entries = entries_of(laplacian(2, 30));
  for (Index row = 0; row < 900; ++row) entries.push_back({row, row, -0.1});
  const SparseMatrix a = square(900, entries);
  Solver solver(arrays_of(a), with_amg());
  const Vector b = random_vector(5 * a.rows);
  Vector x(b.size());
  for (const SolveResult& result : solver.solve_many(5, b, x)) EXPECT_EQ(name_of(result.status), "converged");
  EXPECT_TRUE(mentions(solver.choice(), {"gmres", "indefinite"}));
  EXPECT_LT(relative_residual(a, {b.end() - a.rows, b.end()}, {x.end() - a.rows, x.end()}), 1.01e-9);
}

TEST_P(Columns, GoOneByOneIfMemoryIsShort) {
  const SparseMatrix a = laplacian(2, 40);
  Options chosen = with_amg();
  chosen.max_bytes = Solver(arrays_of(a), chosen).memory_bytes() + 60 * sizeof(double) * a.rows;
  Solver solver(arrays_of(a), chosen);
  const Vector b = random_vector(8 * a.rows);
  Vector x(b.size());
  for (const SolveResult& result : solver.solve_many(8, b, x)) EXPECT_EQ(name_of(result.status), "converged");
}

}  // namespace
}  // namespace graphsolve::testing
