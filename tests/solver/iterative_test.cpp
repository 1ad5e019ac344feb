#include "graphs/cpu/cpu_executor.hpp"
#include "graphs/cuda/gpu.hpp"
#include "solver/study/io/array_files.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/solving.hpp"
#include "tests/support/test_files.hpp"

namespace graphsolve::testing {
namespace {

using Methods = SolverTest;
GS_ON_EVERY_EXECUTOR(Methods);

const std::array every_method{plain_cg,
                              jacobi_cg,
                              jacobi_method,
                              Options{Method::cg, PreconditionerKind::chebyshev},
                              Options{Method::bicgstab, PreconditionerKind::jacobi},
                              Options{Method::gmres, PreconditionerKind::none}};

SparseMatrix tridiagonal(double factor = 1) {
  return to_sparse({{2 * factor, -factor, 0}, {-factor, 2 * factor, -factor}, {0, -factor, 2 * factor}});
}

/// Symmetric and diagonally dominant, with rows of uneven length.
Dense random_spd(int n, int sparsity) {
  const Vector noise = random_vector(Count{n} * n, 7);
  Dense a(n, Vector(n, 0));
  for (int i = 0; i < n; ++i) {
    a[i][i] += 0.1 * (1 + i % 5);
    for (int j = 0; j < i; ++j) {
      if ((i * j + i + j) % sparsity != 0) continue;
      a[i][j] = a[j][i] = noise[i * n + j];
      a[i][i] += std::fabs(a[i][j]);
      a[j][j] += std::fabs(a[i][j]);
    }
  }
  return a;
}

TEST_P(Methods, AgreeWithADenseSolve) {
  const Dense a = random_spd(90, 7);
  const Vector b = random_vector(90);
  for (const Options& method : every_method) {
    const Solution solution = solve(to_sparse(a), b, stopping_at(method, 1e-11), random_vector(90, 2));
    EXPECT_EQ(solution.status, Status::converged);
    EXPECT_LT(max_difference(solution.x, solve_dense(a, b)), 1e-9);
    EXPECT_NEAR(solution.relative_residual, relative_residual(to_sparse(a), b, solution.x), 1e-14);
    ASSERT_EQ(std::ssize(solution.history), solution.iterations + 1);
    EXPECT_EQ(solution.history.back(), solution.relative_residual);
    EXPECT_NEAR(solution.history.front(), relative_residual(to_sparse(a), b, random_vector(90, 2)), 1e-12);
  }
}

TEST_P(Methods, BothCsrKernelsSolveAndRepeatAndFollowNewBuffers) {
  const Dense a = random_spd(300, 2);
  const Vector b = random_vector(300);
  for (const Spmv spmv : {Spmv::fused, Spmv::cusparse}) {
    const CsrOperator matrix(executor(), to_sparse(a), NullSpace::none, spmv);
    EXPECT_EQ(matrix.spmv(), GetParam().gpu ? spmv : Spmv::fused);
    for (const Options& method : every_method) {
      LinearSolver solver(executor(), run_options());
      solver.set_operator(matrix, stopping_at(method, 1e-11));
      const Solution first = solve_with(executor(), solver, b);
      const auto moves_the_next_buffers = upload(b);
      EXPECT_LT(relative_residual(to_sparse(a), b, first.x), 1.01e-11);
      EXPECT_EQ(solve_with(executor(), solver, b).x, first.x);
    }
  }
}

TEST(Spmv, IsChosenFromTheRowLengths) {
  EXPECT_EQ(choose_spmv(1'000'000, 7'000'000, 7), Spmv::fused);
  EXPECT_EQ(choose_spmv(1'000'000, 81'000'000, 81), Spmv::cusparse);
  EXPECT_EQ(choose_spmv(1'000'000, 7'000'000, 50'000), Spmv::cusparse);
}

TEST_P(Methods, JacobiTakesTheTextbookSteps) {
  Options options = stopping_at(jacobi_method, 0, 2);
  options.relaxation = 0.5;
  EXPECT_EQ(solve(tridiagonal(), {0, 0, 4}, options).x, (Vector{0, 0.25, 1.5}));
}

TEST_P(Methods, ZeroRightHandSideGivesZero) {
  for (const Options& method : every_method) {
    for (const double start : {0.0, 1.0}) {
      const Solution solution = solve(tridiagonal(), {0, 0, 0}, method, Vector(3, start));
      EXPECT_EQ(solution.status, Status::converged);
      EXPECT_EQ(solution.x, Vector(3, 0));
      EXPECT_EQ(solution.relative_residual, 0);
    }
  }
}

TEST_P(Methods, ASolvedStartIsLeftAloneAndAnEarlyFinishSticks) {
  for (const Options& method : every_method) {
    const Solution solved = solve(tridiagonal(), {0, 0, 4}, method, {1, 2, 3});
    EXPECT_EQ(solved.status, Status::converged);
    EXPECT_EQ(solved.iterations, 0);
    EXPECT_EQ(solved.x, (Vector{1, 2, 3}));
    const Solution early = solve(to_sparse({{1, 0}, {0, 1}}), {1, 2}, method);
    EXPECT_EQ(early.iterations, 1);
    EXPECT_EQ(early.x, (Vector{1, 2}));
  }
}

TEST_P(Methods, ScaleAndSignDoNotMatter) {
  for (const Options& method : every_method) {
    const Count iterations = solve(tridiagonal(), {0, 0, 4}, method).iterations;
    for (const auto& [a, x] :
         {std::pair(1.0, 1e-200), {1.0, 1e200}, {-1.0, 1.0}, {1e-150, 1.0}, {1e150, 1.0}}) {
      const Solution solution = solve(tridiagonal(a), {0, 0, 4 * a * x}, method);
      EXPECT_EQ(solution.status, Status::converged);
      EXPECT_EQ(solution.iterations, iterations);
      EXPECT_LT(max_difference(solution.x, {x, 2 * x, 3 * x}), 1e-7 * x);
    }
  }
}

TEST_P(Methods, TheIterationCapIsExact) {
  for (const Count cap : {0, 2, 3}) {
    const Solution solution = solve(tridiagonal(), {0, 0, 4}, stopping_at(plain_cg, 1e-8, cap));
    EXPECT_EQ(solution.status, cap == 3 ? Status::converged : Status::max_iterations);
    EXPECT_EQ(solution.iterations, cap);
    EXPECT_NEAR(solution.relative_residual, relative_residual(tridiagonal(), {0, 0, 4}, solution.x), 1e-15);
  }
}

TEST_P(Methods, AtolStopsToo) {
  Options options = jacobi_method;
  options.rtol = 0;
  options.atol = 1e-3;
  const Solution solution = solve(tridiagonal(), {0, 0, 4}, options);
  EXPECT_EQ(solution.status, Status::converged);
  EXPECT_LE(4 * solution.relative_residual, 1e-3);
  EXPECT_GT(4 * solution.relative_residual, 0.5e-3);
}

TEST_P(Methods, FailuresAreNamedAndKeepTheBestFiniteX) {
  struct Failure {
    Dense a;
    Vector b;
    Options method;
    Status status;
  };
  for (const Failure& failure :
       {Failure{{{1, 1}, {1, 1}}, {1, 0}, plain_cg, Status::breakdown},
        Failure{{{1, 0, 0}, {0, -1, 0}, {0, 0, 3}}, {1, 1, 1}, plain_cg, Status::indefinite},
        Failure{{{1, 3}, {3, 1}}, {1, 0}, jacobi_method, Status::diverged},
        Failure{{{1e-300}}, {1e300}, plain_cg, Status::not_finite}}) {
    const Solution solution = solve(to_sparse(failure.a), failure.b, failure.method);
    EXPECT_EQ(name_of(solution.status), name_of(failure.status));
    EXPECT_LE(solution.relative_residual, 1);
    EXPECT_NEAR(solution.relative_residual, relative_residual(to_sparse(failure.a), failure.b, solution.x),
                1e-14);
  }
  EXPECT_EQ(solve(tridiagonal(), {0, std::nan(""), 4}, plain_cg).status, Status::not_finite);
  EXPECT_TRUE(refuses([&] { solve(to_sparse({{1, 1}, {1, 0}}), {1, 2}, jacobi_method); }, {"zero in row 2"}));
  EXPECT_TRUE(refuses([&] { solve(tridiagonal(), {1, 2}, plain_cg); }, {"A 3 rows, b 2 values"}));
}

// From this start, x loses every digit that matters while the recurrence happily reaches the tolerance.
TEST_P(Methods, ARecurrenceThatLiesIsCaughtAndTheSolveGoesOn) {
  const SparseMatrix a = to_sparse(random_spd(40, 3));
  Vector start = random_vector(40, 3);
  for (double& value : start) value *= 1e18;
  for (const Options& method : every_method) {
    const Solution solution = solve(a, random_vector(40), method, start);
    EXPECT_EQ(solution.status, Status::converged);
    EXPECT_LE(relative_residual(a, random_vector(40), solution.x), 1.0001e-8);
  }
}

TEST_P(Methods, StopPromptlyAtTheRoundingFloor) {
  const SparseMatrix a = to_sparse(random_spd(90, 7));
  for (const Options& method : every_method) {
    const Count reachable = solve(a, random_vector(90), stopping_at(method, 1e-13)).iterations;
    const Solution solution = solve(a, random_vector(90), stopping_at(method, 0));
    EXPECT_EQ(solution.status, Status::rounding_limit);
    EXPECT_LT(solution.iterations, 2 * reachable);
    EXPECT_LT(relative_residual(a, random_vector(90), solution.x), 1e-15);
  }
  const Solution hopeless = solve(to_sparse({{1, -1}, {-1, 1 + 1e-14}}), {0.3, 0.41}, plain_cg);
  EXPECT_EQ(name_of(hopeless.status), "stagnated");
}

TEST_P(Methods, AConstantNullSpaceIsProjectedOut) {
  const SparseMatrix a = to_sparse({{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}});
  const Solution consistent = solve(a, {1, 0, -1}, jacobi_cg, {5, 5, 5}, true);
  EXPECT_LT(max_difference(consistent.x, {1, 0, -1}), 1e-12);
  EXPECT_EQ(consistent.projected_out, 0);
  const Solution projected = solve(a, {1, 0, 0}, jacobi_cg, {}, true);
  EXPECT_EQ(projected.status, Status::converged);
  EXPECT_LT(max_difference(projected.x, {5.0 / 9, -1.0 / 9, -4.0 / 9}), 1e-12);
  EXPECT_NEAR(projected.projected_out, 1 / std::sqrt(3), 1e-12);
  EXPECT_EQ(solve(a, {0.1, 0.1, 0.1}, jacobi_cg, {}, true).status, Status::converged);
}

TEST_P(Methods, APatchedGraphUsesTheNewMatrixAndBuffers) {
  const CsrOperator once(executor(), tridiagonal());
  const CsrOperator twice(executor(), tridiagonal(2));
  const auto b = upload<double>({0, 0, 4});
  const auto first = upload<double>({0, 0, 0});
  const auto second = upload<double>({0, 0, 0});
  LinearSolver solver(executor(), run_options());
  solver.set_operator(once, jacobi_cg);
  solver.solve(b.view(), first.view());
  const Count graphs = solver.graph_counts().instantiations;
  solver.set_operator(twice, stopping_at(jacobi_cg, 1e-10, 50));
  solver.solve(b.view(), second.view());
  EXPECT_LT(max_difference(first.download(), {1, 2, 3}), 1e-12);
  EXPECT_LT(max_difference(second.download(), {0.5, 1, 1.5}), 1e-12);
  EXPECT_EQ(solver.graph_counts().instantiations, graphs);
  EXPECT_EQ(solver.graph_counts().updates, graphs);
}

TEST_P(Methods, PublicMatricesTakeAsManyIterationsAsSciPy) {
  const auto index = read_table(test_data("matrices/INDEX.tsv"));
  if (index.empty()) GTEST_SKIP() << "GRAPHSOLVE_TEST_DATA has no matrices/";
  for (const auto& row : index) {
    if (row.at("class") != "spd") continue;
    SCOPED_TRACE(row.at("file"));
    const SparseMatrix a = read_system_matrix(test_data("matrices/" + row.at("file")));
    EXPECT_EQ(a.nonzeros(), std::stol(row.at("nnz")));
    EXPECT_TRUE(is_symmetric(a));
    const bool below_floor = row.at("cg_iters") == "no";
    const Solution solution = solve(a, row_sums(a), stopping_at(jacobi_cg, below_floor ? 1e-10 : 1e-8));
    const double residual = relative_residual(a, row_sums(a), solution.x);
    EXPECT_NEAR(solution.relative_residual, residual, solution.rounding_floor);
    if (below_floor) {
      EXPECT_EQ(solution.status, Status::rounding_limit);
      EXPECT_LT(solution.iterations, 200);
      EXPECT_LT(residual, 1e-7);
    } else {
      const double expected = std::stod(row.at("cg_iters"));
      EXPECT_EQ(solution.status, Status::converged);
      EXPECT_NEAR(solution.iterations, expected, 0.1 * expected);
      EXPECT_LE(residual, 1e-8);
    }
  }
}

/// Every method on the stencil and on both CSR kernels.
std::vector<Solution> solve_a_mix(Executor& executor, const RunOptions& run) {
  const GridOperator stencil(executor, {3, {37, 29, 23}}, {});
  const CsrOperator fused(executor, stencil.assemble(), NullSpace::none, Spmv::fused);
  const CsrOperator library(executor, stencil.assemble(), NullSpace::none, Spmv::cusparse);
  const Vector b = random_vector(fused.size());
  LinearSolver solver(executor, run);
  solver.set_operator(stencil, {});
  std::vector<Solution> solutions{solve_with(executor, solver, b)};
  for (const LinearOperator* a : std::array<const LinearOperator*, 3>{&stencil, &fused, &library}) {
    for (const Options& method : every_method) {
      solver.set_operator(*a, stopping_at(method, 1e-2, 43));
      solutions.push_back(solve_with(executor, solver, b));
    }
  }
  for (const PreconditionerKind kind : {PreconditionerKind::amg, PreconditionerKind::ilu0}) {
    solver.set_operator(fused, stopping_at({Method::cg, kind}, 1e-2));
    solutions.push_back(solve_with(executor, solver, b));
  }
  return solutions;
}

void expect_same_bits(const std::vector<Solution>& found, const std::vector<Solution>& expected) {
  for (std::size_t n = 0; n < expected.size(); ++n) {
    EXPECT_EQ(found[n].history, expected[n].history) << "solve " << n;
    EXPECT_TRUE(found[n].x == expected[n].x) << "solve " << n;
  }
}

using GpuModes = GpuTest;

TEST_F(GpuModes, GiveTheSameBits) {
  const auto expected = solve_a_mix(*make_gpu_executor(), {Mode::loop});
  for (const RunOptions& run :
       {RunOptions{Mode::loop}, RunOptions{Mode::replay}, RunOptions{Mode::replay, 1},
        RunOptions{Mode::replay, 7}, RunOptions{Mode::stream}, RunOptions{Mode::stream, 3}}) {
    expect_same_bits(solve_a_mix(*make_gpu_executor(), run), expected);
  }
}

TEST(CpuThreads, GiveTheSameBits) {
  expect_same_bits(solve_a_mix(*make_cpu_executor({.threads = 3}), {}),
                   solve_a_mix(*make_cpu_executor({.threads = 1}), {}));
}

}  // namespace
}  // namespace graphsolve::testing
