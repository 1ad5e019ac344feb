#include "tests/support/expect_error.hpp"
#include "tests/support/matrices.hpp"
#include "tests/support/solving.hpp"

namespace graphsolve::testing {
namespace {

const Options amg_cg{Method::cg, PreconditionerKind::amg};

/// Just large enough to be reordered.
const SparseMatrix& shuffled_square() {
  static const SparseMatrix a = shuffled_matrix(laplacian(2, 320));
  return a;
}

class Reordering : public SolverTest {
 protected:
  bool is_reordered(const SparseMatrix& a) {
    return ReorderedSystem::try_make(CsrOperator(executor(), a)) != nullptr;
  }
};
GS_ON_EVERY_EXECUTOR(Reordering);

TEST_P(Reordering, IsForScatteredMatricesThatHaveABetterOrder) {
  EXPECT_TRUE(is_reordered(shuffled_square()));
  EXPECT_FALSE(is_reordered(laplacian(3, 47)));
  EXPECT_FALSE(is_reordered(random_sparse(100'000, 100'000, 6, 1)));

  // Half the rows are fixed, and only their neighbours know them.
  Entries entries = entries_of(laplacian(2, 320));
  std::erase_if(entries,
                [](const MatrixEntry& entry) { return entry.row % 320 < 160 && entry.row != entry.column; });
  EXPECT_TRUE(is_reordered(shuffled_matrix(square(shuffled_square().rows, entries))));
}

TEST_P(Reordering, SolvesInTheCallersOrderWithTheCallersPresentValues) {
  SparseMatrix a = shuffled_square();
  const Vector b = random_vector(a.rows);
  CsrOperator matrix(executor(), a);
  LinearSolver solver(executor(), run_options());
  solver.set_operator(matrix, amg_cg);
  ASSERT_TRUE(solver.is_reordered());
  const Solution first = solve_with(executor(), solver, b);
  EXPECT_LE(first.iterations, 20);
  EXPECT_LE(relative_residual(a, b, first.x), 1e-8);
  EXPECT_EQ(solve_with(executor(), solver, b, first.x).iterations, 0);

  // The solver is not told.
  for (double& value : a.values) value *= value > 0 ? 2.00001 : 2;
  ASSERT_NE(matrix.set_values({a.values.data()}), CsrOperator::Moved::values);
  EXPECT_LE(relative_residual(a, b, solve_with(executor(), solver, b).x), 1e-8);

  for (const Options& options : {Options{Method::cg, PreconditionerKind::ilu0}, amg_cg}) {
    solver.set_options(matrix, stopping_at(options, 0.1));
    EXPECT_EQ(solver.is_reordered(), options.preconditioner == PreconditionerKind::amg);
    EXPECT_LE(relative_residual(a, b, solve_with(executor(), solver, b).x), 0.1);
  }
}

TEST_P(Reordering, AnErrorNamesTheCallersRow) {
  SparseMatrix a = shuffled_square();
  for (Count n = a.offsets[777]; n < a.offsets[778]; ++n) a.values[n] = a.columns[n] == 777 ? 0 : a.values[n];
  const CsrOperator matrix(executor(), a);
  LinearSolver solver(executor(), run_options());
  EXPECT_TRUE(refuses([&] { solver.set_operator(matrix, amg_cg); }, {"row 778"}));
  solver.set_operator(matrix, plain_cg);
  EXPECT_TRUE(refuses([&] { solver.set_options(matrix, amg_cg); }, {"row 778"}));
}

TEST_P(Reordering, IsLeftOutWhenMemoryIsShort) {
  const SparseMatrix& a = shuffled_square();
  const CsrOperator matrix(executor(), a);
  const std::size_t before = executor().held_bytes();
  const auto is_reordered_within = [&](double matrices, bool reproducible) {
    executor().limit_memory(before + static_cast<std::size_t>(matrices * static_cast<double>(before)));
    LinearSolver solver(executor(), run_options());
    Options options = stopping_at(amg_cg, 1e-3);
    options.reproducible = reproducible;
    solver.set_operator(matrix, options);
    const Vector b = random_vector(a.rows);
    EXPECT_LE(relative_residual(a, b, solve_with(executor(), solver, b).x), 1e-3);
    return solver.is_reordered();
  };
  EXPECT_TRUE(is_reordered_within(6, false));
  EXPECT_FALSE(is_reordered_within(3.3, false));
  EXPECT_THROW(is_reordered_within(3.3, true), OutOfMemory);
}

}  // namespace
}  // namespace graphsolve::testing
