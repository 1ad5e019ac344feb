#include "solver/study/io/array_files.hpp"
#include "tests/api/callers.hpp"
#include "tests/support/embedding.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/matrices.hpp"
#include "tests/support/test_files.hpp"

namespace graphsolve::testing {
namespace {

class Automatic : public EmbeddingTest {
 protected:
  static Solver solver_for(const SparseMatrix& a, Options chosen = options()) {
    chosen.rtol = 1e-8;
    return Solver(CsrArrays{a.rows, a.offsets, a.columns, a.values}, chosen);
  }

  /// What was used in the end. Checks the residual independently.
  static std::string choice_for(const SparseMatrix& a, const Vector& b) {
    Solver solver = solver_for(a);
    EXPECT_LE(relative_residual(a, b, solution_of(solver, b)), 1.001e-8) << solver.choice();
    return solver.choice();
  }
  static std::string choice_for(const SparseMatrix& a) {
    return choice_for(a, without_mean(random_vector(a.rows)));
  }
};
GS_ON_EVERY_EXECUTOR(Automatic);

SparseMatrix shifted(const SparseMatrix& a, double shift) {
  Entries entries = entries_of(a);
  for (Index row = 0; row < a.rows; ++row) entries.push_back({row, row, shift});
  return square(a.rows, entries);
}

TEST_P(Automatic, SaysWhatItChoseAndWhy) {
  EXPECT_TRUE(mentions(choice_for(laplacian(2, 24)), {"richardson with direct", "576 rows"}));
  SparseMatrix a = laplacian(2, 72);
  a.values[1] *= 1 + 1e-14;
  EXPECT_TRUE(mentions(choice_for(a), {"cg with amg", "is symmetric"}));
  a.values[1] *= 1.01;
  EXPECT_TRUE(mentions(choice_for(a), {"bicgstab with amg", "not symmetric"}));
  EXPECT_TRUE(mentions(choice_for(laplacian(2, 24, 0)), {"cg with amg", "null space"}));
  EXPECT_TRUE(mentions(choice_for(shifted(laplacian(2, 24), 4)), {"cg with jacobi", "dominant"}));
  // That rules a factorisation out.
  Options same = options();
  same.reproducible = true;
  const auto iterative = [&](const SparseMatrix& small) { return solver_for(small, same).choice(); };
  EXPECT_TRUE(mentions(iterative(swirl(9, 3)), {"gmres", "small"}));
  EXPECT_TRUE(mentions(iterative(to_sparse({{0, 1}, {1, 0}})), {"gmres", "ilu0", "zero in row 1"}));
  EXPECT_TRUE(mentions(iterative(to_sparse({{2, 1}, {1, 0}})), {"schur", "1 constraint"}));
  EXPECT_TRUE(mentions(iterative(to_sparse({{2, 1}, {-1, -3}})), {"ilu0", "both signs"}));
}

TEST_P(Automatic, FallsBackAndStaysThere) {
  const SparseMatrix helmholtz = shifted(laplacian(2, 72), -0.01);
  const Vector b = random_vector(helmholtz.rows);
  Solver solver = solver_for(helmholtz);
  EXPECT_TRUE(solver.choice().starts_with("cg with amg"));
  EXPECT_LE(relative_residual(helmholtz, b, solution_of(solver, b)), 1.001e-8);
  EXPECT_TRUE(solver.choice().starts_with("gmres"));
  EXPECT_TRUE(mentions(solver.choice(), {"cg with amg ended with"}));
  const std::string fallback = solver.choice();
  const Count launches = solver.graph_counts().launches;
  solution_of(solver, b);
  EXPECT_EQ(solver.choice(), fallback);
  EXPECT_TRUE(!is_one_graph() || solver.graph_counts().launches == launches + 1);
}

TEST_P(Automatic, AnIndefiniteGridFallsBackIfThereIsRoom) {
  const Vector diffusion = positive_vector(1024, 1);
  const GridMatrix grid{.cells = {32, 32}, .diffusion = diffusion, .reaction = -120};
  const Vector b = random_vector(1024);
  Options chosen = options();
  chosen.rtol = 1e-8;
  Solver solver(grid, chosen);
  EXPECT_LE(AssembledGrid(grid).residual(b, solution_of(solver, b)), 1.001e-8);
  EXPECT_TRUE(mentions(solver.choice(), {"gmres", "cg with multigrid ended with indefinite"}));

  chosen.max_bytes = 2'000'000;
  Vector x(1024);
  EXPECT_EQ(name_of(Solver(grid, chosen).solve(b, x).status), "indefinite");
}

TEST_P(Automatic, KeepsTheUsersRestart) {
  Options chosen = options();
  chosen.reproducible = true;
  EXPECT_TRUE(solver_for(to_sparse({{2, 1}, {1, 0}}), chosen).choice().starts_with("gmres(300)"));
  chosen.restart = 7;
  EXPECT_TRUE(solver_for(to_sparse({{2, 1}, {1, 0}}), chosen).choice().starts_with("gmres(7)"));
}

TEST_P(Automatic, FallsBackWithTheRightBWhenThatIsAlsoX) {
  const SparseMatrix helmholtz = shifted(laplacian(2, 72), -0.01);
  Array both(device(), random_vector(helmholtz.rows));
  EXPECT_EQ(solver_for(helmholtz).solve(both, both, {.start_from_zero = true}).status, Status::converged);
  EXPECT_LE(relative_residual(helmholtz, random_vector(helmholtz.rows), both.download()), 1.001e-8);
}

TEST_P(Automatic, LeavesAnExplicitChoiceToFail) {
  Options chosen = options();
  chosen.method = Method::cg;
  Vector x(400);
  EXPECT_FALSE(
      is_success(solver_for(shifted(laplacian(2, 20), -0.3), chosen).solve(random_vector(400), x).status));
}

TEST_P(Automatic, NeverCallsAnInconsistentSystemSolved) {
  const SparseMatrix a = to_sparse({{1, 2}, {2, 4}});
  Solver solver = solver_for(a);
  Vector x(2);
  const SolveResult result = solver.solve(Vector{1, 0}, x);
  EXPECT_FALSE(is_success(result.status));
  EXPECT_NEAR(result.relative_residual, relative_residual(a, {1, 0}, x), 1e-6);
  EXPECT_LE(relative_residual(a, {1, 2}, solution_of(solver, {1, 2})), 1e-8);
}

TEST_P(Automatic, SolvesThePublicMatrices) {
  const auto index = read_table(test_data("matrices/INDEX.tsv"));
  if (index.empty()) GTEST_SKIP() << "GRAPHSOLVE_TEST_DATA has no matrices/";
  for (const auto& row : index) {
    const std::string& file = row.at("file");
    const SparseMatrix a = read_system_matrix(test_data("matrices/" + file));
    Vector x(a.rows);
    const SolveResult result = solver_for(a).solve(row_sums(a), x);
    EXPECT_TRUE(is_success(result.status)) << file;
    EXPECT_LE(relative_residual(a, row_sums(a), x), file == "nos7.mtx" ? 1e-7 : 1e-8) << file;
    EXPECT_LE(result.iterations, 3) << file;
  }
}

TEST_P(Automatic, SeveralRightHandSidesShareOneGraph) {
  const SparseMatrix a = laplacian(2, 24);
  Solver solver = solver_for(a);
  const Vector b = random_vector(3 * a.rows);
  const auto column = [&](const Vector& all, Count n) {
    return Vector(all.begin() + n * a.rows, all.begin() + (n + 1) * a.rows);
  };
  Array alone(device(), a.rows);
  const Array last(device(), column(b, 2));
  ASSERT_TRUE(is_success(solver.solve(last, alone).status));
  const Count graphs = solver.graph_counts().instantiations;
  Array x(device(), 3 * a.rows);
  const Array b_there(device(), b);
  EXPECT_EQ(solver.solve_many(3, b_there, x).size(), 3U);
  for (const Count n : {0, 1, 2}) EXPECT_LE(relative_residual(a, column(b, n), column(x.download(), n)), 1e-8);
  EXPECT_TRUE(column(x.download(), 2) == alone.download());
  EXPECT_EQ(solver.graph_counts().instantiations, graphs);
  EXPECT_TRUE(
      refuses([&] { std::ignore = solver.solve_many(2, b_there, x); }, {"1728 values", "2 vectors of 576"}));
  EXPECT_TRUE(refuses([&] { std::ignore = solver.solve_many(3, x, x); }, {"overlap"}));
}

}  // namespace
}  // namespace graphsolve::testing
