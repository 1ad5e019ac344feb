#include <numbers>
#include <numeric>

#include "solver/preconditioners/chebyshev.hpp"
#include "solver/preconditioners/incomplete_lu.hpp"
#include "solver/study/io/array_files.hpp"
#include "tests/support/matrices.hpp"
#include "tests/support/solving.hpp"
#include "tests/support/test_files.hpp"

namespace graphsolve::testing {
namespace {

using Kind = PreconditionerKind;
using Nonsymmetric = SolverTest;
GS_ON_EVERY_EXECUTOR(Nonsymmetric);

constexpr std::array general_methods{Method::bicgstab, Method::gmres};

TEST_P(Nonsymmetric, EveryPairAgreesWithADenseSolve) {
  const SparseMatrix a = swirl(13, 2);
  const Vector b = random_vector(a.rows);
  const Vector expected = solve_dense(to_dense(a), b);
  for (const Method method : general_methods) {
    const Count unaided = solve(a, b, stopping_at({method, Kind::none}, 1e-11)).iterations;
    for (const Kind kind : {Kind::none, Kind::jacobi, Kind::chebyshev, Kind::ilu0, Kind::amg}) {
      SCOPED_TRACE(name_of(Options{method, kind}));
      const Solution solution = solve(a, b, stopping_at({method, kind}, 1e-11));
      EXPECT_EQ(solution.status, Status::converged);
      EXPECT_LT(max_difference(solution.x, expected), 1e-9);
      EXPECT_EQ(std::ssize(solution.history), solution.iterations + 1);
      EXPECT_TRUE(kind == Kind::none || kind == Kind::jacobi || solution.iterations < 0.7 * unaided);
    }
  }
}

TEST_P(Nonsymmetric, BicgstabRestartsAfterABreakdown) {
  // r·Ar is zero for every r.
  const Solution skew = solve(to_sparse({{0, 1}, {-1, 0}}), {1, 2}, {Method::bicgstab, Kind::none});
  EXPECT_EQ(skew.status, Status::converged);
  EXPECT_LT(max_difference(skew.x, {-2, 1}), 1e-7);
}

TEST_P(Nonsymmetric, GmresNeedsAWholeCycleForAShift) {
  Entries shift;
  for (Index row = 0; row < 12; ++row) shift.push_back({(row + 1) % 12, row, 1});
  Vector b(12);
  b[0] = 1;
  Options options = stopping_at({Method::gmres, Kind::none}, 1e-8, 100);
  options.restart = 12;
  const Solution whole = solve(square(12, shift), b, options);
  EXPECT_EQ(whole.iterations, 12);
  EXPECT_NEAR(whole.x.back(), 1, 1e-14);
  options.restart = 11;
  const Solution cut = solve(square(12, shift), b, options);
  EXPECT_FALSE(is_success(cut.status));
  EXPECT_EQ(cut.relative_residual, 1);
}

TEST_P(Nonsymmetric, TheIterationCapIsExactInsideACycle) {
  const SparseMatrix a = swirl(20, 5);
  const Vector b = random_vector(a.rows);
  for (const Method method : general_methods) {
    for (const Count cap : {0, 7, 30, 31}) {
      const Solution solution = solve(a, b, stopping_at({method, Kind::none}, 1e-12, cap));
      EXPECT_EQ(solution.status, Status::max_iterations);
      EXPECT_EQ(solution.iterations, cap);
      EXPECT_NEAR(solution.relative_residual, relative_residual(a, b, solution.x), 1e-14);
    }
  }
}

TEST_P(Nonsymmetric, PublicMatricesTakeAsManyIterationsAsSciPy) {
  const auto index = read_table(test_data("matrices/INDEX.tsv"));
  if (index.empty()) GTEST_SKIP() << "GRAPHSOLVE_TEST_DATA has no matrices/";
  for (const auto& row : index) {
    if (row.at("class") != "nonsymmetric" || row.at("gmres30_right_iters").starts_with("n/a")) continue;
    SCOPED_TRACE(row.at("file"));
    const SparseMatrix a = read_system_matrix(test_data("matrices/" + row.at("file")));
    const double expected = std::stod(row.at("gmres30_right_iters"));
    EXPECT_NEAR(solve(a, row_sums(a), {Method::gmres, Kind::jacobi}).iterations, expected, 0.1 * expected);
    // SciPy's BiCGSTAB breaks down on two of them.
    EXPECT_LE(relative_residual(a, row_sums(a), solve(a, row_sums(a), {Method::bicgstab, Kind::jacobi}).x),
              1e-8);
  }
}

TEST_P(Nonsymmetric, MethodsServeGridsToo) {
  for (const std::string boundary : {"{dirichlet: 0}", "{neumann: 0}"}) {
    const std::string problem = "grid: {cells: [33, 40]}, diffusion: 1 + x, boundary: {all: " + boundary + "}";
    EXPECT_LE(iterations_for(problem, "method: gmres"), 18);
    EXPECT_LE(iterations_for(problem, "method: bicgstab"), 12);
    EXPECT_LT(iterations_for(problem, "preconditioner: chebyshev"),
              iterations_for(problem, "preconditioner: jacobi") / 2);
  }
}

using Preconditioners = SolverTest;
GS_ON_EVERY_EXECUTOR(Preconditioners);

TEST_P(Preconditioners, ChebyshevBoundsTheLargestEigenvalueClosely) {
  const CsrOperator a(executor(), laplacian(2, 30));
  ChebyshevPreconditioner chebyshev(executor());
  chebyshev.plan(a, {});
  const double exact = 1 + std::cos(std::numbers::pi / 31);
  EXPECT_GE(chebyshev.largest_eigenvalue(), exact);
  EXPECT_LE(chebyshev.largest_eigenvalue(), 1.101 * exact);
}

/// The textbook ILU(0) of A in the given order, and both substitutions.
Vector apply_dense_ilu(Dense a, const std::vector<Index>& order, Vector z) {
  const Dense pattern = a;
  for (auto k = order.begin(); k != order.end(); ++k) {
    for (const Index i : std::span(k + 1, order.end())) {
      const double factor = a[i][*k] / a[*k][*k];
      for (const Index j : std::span(k + 1, order.end())) a[i][j] -= pattern[i][j] != 0 ? factor * a[*k][j] : 0;
      z[i] -= factor * z[*k];
    }
  }
  for (auto k = order.end(); k-- != order.begin();) {
    for (const Index j : std::span(k + 1, order.end())) z[*k] -= a[*k][j] * z[j];
    z[*k] /= a[*k][*k];
  }
  return z;
}

TEST_P(Preconditioners, IluIsTheTextbookOneInColourOrder) {
  Entries entries = entries_of(random_sparse(70, 70, 6, 3));
  for (Index row = 0; row < 70; ++row) entries.push_back({row, row, 60});
  const SparseMatrix a = square(70, entries);
  const CsrOperator matrix(executor(), a);
  IncompleteLu ilu(executor());
  ilu.plan(matrix, {});
  const std::vector<Index> colours = ilu.colours();
  for (const MatrixEntry& entry : entries)
    EXPECT_TRUE(entry.row == entry.column || colours[entry.row] != colours[entry.column]);
  std::vector<Index> order(70);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index row) { return colours[row]; });

  const Buffer<double> r = upload(random_vector(70));
  const Buffer<double> rho(executor(), 1);
  const double* z = nullptr;
  run_now(executor(),
          [&](Recorder& rec) { z = std::get<const double*>(ilu.record_fused(rec, r.view(), rho.data())); });
  EXPECT_LT(max_difference(to_host(executor(), View<const double>{z, 70}),
                           apply_dense_ilu(to_dense(a), order, r.download())),
            1e-15);
}

}  // namespace
}  // namespace graphsolve::testing
