#include "tests/support/expect_error.hpp"
#include "tests/support/refreshing.hpp"

namespace graphsolve::testing {
namespace {

/// Regular, with no diagonal and no symmetry.
SparseMatrix without_structure(Index rows, unsigned seed) {
  Entries entries = entries_of(random_sparse(rows, rows, 2, seed));
  std::erase_if(entries, [](const MatrixEntry& entry) { return entry.row == entry.column; });
  for (Index row = 0; row < rows; ++row) entries.push_back({row, (row + rows / 3) % rows, 1.5});
  return square(rows, entries);
}

class Direct : public EmbeddingTest {
 protected:
  static Options by_name(Method method = Method::automatic) {
    Options chosen = options();
    chosen.method = method;
    chosen.preconditioner = PreconditionerKind::direct;
    return chosen;
  }
};
GS_ON_EVERY_EXECUTOR(Direct);

TEST_P(Direct, IsTheDefaultForASmallMatrix) {
  const SparseMatrix a = without_structure(150, 1);
  RefreshedSolver solver(a, options());
  EXPECT_TRUE(mentions(solver->choice(), {"richardson with direct", "only 150 rows"}));
  EXPECT_EQ(solver.iterations(), 1);
  EXPECT_LT(max_difference(solver.x(), solve_dense(to_dense(a), random_vector(a.rows))), 1e-9);
  EXPECT_EQ(solver->explain(solver->result()), "");
}

TEST_P(Direct, PivotsAnewInARefresh) {
  const SparseMatrix a = without_structure(150, 1);
  RefreshedSolver solver(a, options());
  Vector values = random_vector(a.nonzeros(), 7);
  EXPECT_LE(solver.iterations_with(values), 2);
  solver->update_values(values = a.values, Reuse::keep);
  Vector x(a.rows);
  EXPECT_EQ(solver->solve(random_vector(a.rows), x).iterations, 1);
}

TEST_P(Direct, GetsEveryUnknownOfABadlyScaledMatrix) {
  const SparseMatrix plain = without_structure(150, 2);
  const Vector rows = random_scales(plain.rows, 60, 3);
  const Vector columns = random_scales(plain.rows, 60, 4);
  Vector b = random_vector(plain.rows);
  const Vector expected = solve_dense(to_dense(plain), b);
  for (Index row = 0; row < plain.rows; ++row) b[row] *= rows[row];
  const SparseMatrix a = scaled(plain, rows, columns);
  Solver solver(arrays_of(a), options());
  Vector x(b.size());
  const SolveResult result = solver.solve(b, x);
  for (Index row = 0; row < plain.rows; ++row) x[row] *= columns[row];
  EXPECT_TRUE(is_success(result.status));
  EXPECT_LT(max_difference(x, expected), 1e-8);
  EXPECT_FALSE(mentions(solver.explain(result), {"singular"}));
}

TEST_P(Direct, TellsASingularMatrixSo) {
  const SparseMatrix a = to_sparse({{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
  const SparseMatrix exactly = to_sparse({{0, 1, 1}, {1, 0, 2}, {1, 1, 3}});
  for (const Options& chosen : {options(), by_name()}) {
    for (const SparseMatrix* matrix : {&a, &exactly}) {
      Solver solver(arrays_of(*matrix), chosen);
      Vector x(3);
      const SolveResult solvable = solver.solve(row_sums(*matrix), x);
      EXPECT_EQ(name_of(solvable.status), "converged");
      EXPECT_TRUE(mentions(solver.explain(solvable), {"singular", "one of many"}));
      const SolveResult hopeless = solver.solve(Vector{1, 0, 0}, x, {.start_from_zero = true});
      EXPECT_FALSE(is_success(hopeless.status));
      EXPECT_TRUE(mentions(solver.explain(hopeless), {"singular", "no solution"}));
    }
  }
}

TEST_P(Direct, KeepsTheMeanOutOfASealedRegion) {
  const SparseMatrix a = laplacian(2, 12, 0);
  const Vector b = without_mean(random_vector(a.rows));
  for (const Method method : {Method::automatic, Method::cg, Method::bicgstab, Method::gmres}) {
    Solver solver(arrays_of(a), by_name(method));
    const Vector x = solution_of(solver, b);
    EXPECT_LE(solver.result().iterations, 2);
    EXPECT_LT(relative_residual(a, b, x), 1e-11);
    EXPECT_LT(max_difference(x, without_mean(x)), 1e-12);
    EXPECT_EQ(solver.explain(solver.result()), "");
  }
}

TEST_P(Direct, SolvesAGrid) {
  GridMatrix grid{{12, 9}};
  const Vector diffusion = random_scales(108, 3, 1);
  grid.diffusion = diffusion;
  Solver iterating(grid, options());
  Solver solver(grid, by_name());
  const Vector b = random_vector(108);
  EXPECT_LT(max_difference(solution_of(solver, b), solution_of(iterating, b)), 1e-10);
  EXPECT_EQ(solver.result().iterations, 1);
}

TEST_P(Direct, IsTheLastFallbackOfALargerMatrix) {
  // No Krylov method gains anything on a cyclic shift before its last step.
  constexpr Index rows = 5100;
  Entries entries;
  for (Index row = 0; row < rows; ++row) entries.push_back({row, (row + 1) % rows, 1});
  const SparseMatrix a = square(rows, entries);
  Vector b(rows);
  b[0] = 1;
  Options chosen = options();
  chosen.restart = 5;
  Solver solver(arrays_of(a), chosen);
  EXPECT_EQ(solution_of(solver, b)[1], 1);
  EXPECT_TRUE(mentions(solver.choice(), {"richardson with direct, because gmres"}));
}

TEST_P(Direct, IsNotReproducible) {
  const SparseMatrix a = laplacian(2, 14);
  Options chosen = by_name();
  chosen.reproducible = true;
  EXPECT_TRUE(refuses([&] { Solver(arrays_of(a), chosen); }, {"direct", "reproducible"}));
  chosen.preconditioner = PreconditionerKind::automatic;
  EXPECT_TRUE(mentions(Solver(arrays_of(a), chosen).choice(), {"cg with amg"}));
}

}  // namespace
}  // namespace graphsolve::testing
