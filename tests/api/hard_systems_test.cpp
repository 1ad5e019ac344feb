#include <algorithm>

#include "solver/study/io/array_files.hpp"
#include "tests/api/singular_cases.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/matrices.hpp"
#include "tests/support/pairs.hpp"
#include "tests/support/test_files.hpp"

namespace graphsolve::testing {
namespace {

struct Outcome : SolveResult {
  Vector x;
  std::string remark;
};

Outcome outcome_of(Solver& solver, const Vector& b, Vector x = {}) {
  x.resize(b.size());
  const SolveResult result = solver.solve(b, x);
  EXPECT_TRUE(std::ranges::all_of(x, [](double value) { return std::isfinite(value); }));
  EXPECT_TRUE(result.status == Status::converged || !solver.explain(result).empty());
  return {result, x, solver.explain(result)};
}

::testing::AssertionResult converged_to(const Outcome& outcome, const Vector& expected,
                                        double tolerance = 1e-9) {
  if (outcome.status == Status::converged && max_difference(outcome.x, expected) <= tolerance)
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << ::testing::PrintToString(outcome.x) << ' ' << outcome.remark;
}

Dense tridiagonal(double factor = 1) {
  return {{2 * factor, -factor, 0}, {-factor, 2 * factor, -factor}, {0, -factor, 2 * factor}};
}

/// Each test runs with every method and preconditioner.
class HardSystems : public EmbeddingTest {
 protected:
  static void for_each_pair(const SparseMatrix& a, const std::function<void(Solver&)>& check,
                            Options base = options()) {
    base.check_every = 16;
    for (const Options& pair : every_pair(base, false)) {
      Solver solver(arrays_of(a), pair);
      SCOPED_TRACE(solver.choice());
      check(solver);
    }
  }
  static void for_each_pair(const Dense& a, const std::function<void(Solver&)>& check,
                            const Options& base = options()) {
    for_each_pair(to_sparse(a), check, base);
  }
};
GS_ON_EVERY_EXECUTOR(HardSystems);

TEST_P(HardSystems, NothingToDo) {
  for_each_pair(tridiagonal(), [](Solver& solver) {
    for (const double start : {0.0, 1.0})
      EXPECT_TRUE(converged_to(outcome_of(solver, {0, 0, 0}, Vector(3, start)), {0, 0, 0}, 0));
    for (const Vector& start : {Vector{1, 2, 3}, Vector{1, std::nextafter(2.0, 3.0), 3}}) {
      const Outcome solved = outcome_of(solver, {0, 0, 4}, start);
      EXPECT_TRUE(converged_to(solved, start, 0));
      EXPECT_EQ(solved.iterations, 0);
    }
  });
}

TEST_P(HardSystems, DoneEarly) {
  for_each_pair(Dense{{1, 0}, {0, 1}}, [](Solver& solver) {
    const Outcome outcome = outcome_of(solver, {1, 2});
    EXPECT_TRUE(converged_to(outcome, {1, 2}, 3e-11));
    EXPECT_LE(outcome.iterations, 2);
  });
  for (const double a : {-7.0, 3e-300, 3e300})
    for_each_pair(Dense{{a}},
                  [&](Solver& solver) { EXPECT_TRUE(converged_to(outcome_of(solver, {5 * a}), {5})) << a; });
}

TEST_P(HardSystems, ExtremeScalesAndTheOtherSign) {
  for_each_pair(tridiagonal(), [](Solver& solver) {
    const Count iterations = outcome_of(solver, {0, 0, 4}).iterations;
    for (const auto& [a, x] : {std::pair(1.0, 1e-200),
                               {1.0, 1e200},
                               {1.0, 1e-305},
                               {-1.0, 1.0},
                               {1e-200, 1.0},
                               {1e200, 1.0},
                               {1e-200, 1e200}}) {
      solver.update(arrays_of(to_sparse(tridiagonal(a))));
      const Outcome outcome = outcome_of(solver, {0, 0, 4 * a * x});
      EXPECT_TRUE(converged_to(outcome, {x, 2 * x, 3 * x}, 1e-9 * x)) << a << ' ' << x;
      EXPECT_TRUE(a != -1 || outcome.iterations == iterations);
    }
  });
}

TEST_P(HardSystems, ZeroDiagonal) {
  const SparseMatrix a = to_sparse({{0, 1}, {1, 0}});
  for (const Options& pair : every_pair(options(), false)) {
    if (divides_by_the_diagonal(pair)) {
      EXPECT_TRUE(refuses([&] { const Solver solver(arrays_of(a), pair); }, {"zero in row 1"}));
      continue;
    }
    Solver solver(arrays_of(a), pair);
    const Outcome outcome = outcome_of(solver, {1, 2});
    EXPECT_TRUE(converged_to(outcome, {2, 1}) || (pair.method == Method::cg && !is_success(outcome.status)))
        << solver.choice();
  }
}

TEST_P(HardSystems, EntriesInAnyOrder) {
  const SparseMatrix jumbled{3, 3, {0, 3, 7, 9}, {1, 0, 0, 2, 1, 0, 1, 2, 1}, {-1, 1, 1, -1, 5, -1, -3, 2, -1}};
  for_each_pair(jumbled,
                [](Solver& solver) { EXPECT_TRUE(converged_to(outcome_of(solver, {0, 0, 4}), {1, 2, 3})); });
}

TEST_P(HardSystems, ConstantNullSpace) {
  for_each_pair(Dense{{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}}, [](Solver& solver) {
    const Outcome consistent = outcome_of(solver, {1, 0, -1});
    EXPECT_TRUE(converged_to(consistent, {1, 0, -1}));
    EXPECT_EQ(consistent.remark, "");
    const Outcome projected = outcome_of(solver, {1, 0, 0});
    EXPECT_TRUE(converged_to(projected, {5.0 / 9, -1.0 / 9, -4.0 / 9}));
    EXPECT_TRUE(mentions(projected.remark, {"b was projected"}));
  });
}

TEST_P(HardSystems, BoundaryRowsLeftIn) {
  for_each_pair(Dense{{1, 0, 0, 0}, {-1, 2, -1, 0}, {0, -1, 2, -1}, {0, 0, 0, 1}}, [](Solver& solver) {
    const Outcome outcome = outcome_of(solver, {1, 0, 0, 4});
    if (solver.options().method == Method::cg && !is_success(outcome.status)) {
      EXPECT_TRUE(mentions(outcome.remark, {"the matrix is not symmetric"}));
    } else {
      EXPECT_TRUE(converged_to(outcome, {1, 2, 3, 4}));
    }
  });
}

TEST_P(HardSystems, PenaltyRows) {
  Options usual = options();
  usual.rtol = 1e-8;
  for (const double penalty : {1e7, 1e12, 1e30}) {
    const auto check = [&](Solver& solver) {
      const Outcome outcome = outcome_of(solver, {penalty, 0, 0, 4 * penalty});
      EXPECT_EQ(outcome.status, Status::converged);
      EXPECT_TRUE(converged_to(outcome, {1, 2, 3, 4}, 2e-3) ||
                  mentions(outcome.remark, {"tolerance meaningless"}));
      EXPECT_TRUE(!converged_to(outcome, {1, 2, 3, 4}, 1e-5) || outcome.remark.empty());
    };
    for_each_pair(Dense{{penalty, -1, 0, 0}, {-1, 2, -1, 0}, {0, -1, 2, -1}, {0, 0, -1, penalty}}, check,
                  usual);
  }
}

TEST_P(HardSystems, NoSolution) {
  Options brief = options();
  brief.max_iterations = 200;
  const auto fails = [](Solver& solver) {
    const Outcome outcome = outcome_of(solver, {1, 0});
    EXPECT_FALSE(is_success(outcome.status));
    EXPECT_GE(outcome.relative_residual, 0.7);
  };
  for_each_pair(Dense{{1, 1}, {1, 1}}, fails, brief);
}

TEST_P(HardSystems, Overflow) {
  for_each_pair(tridiagonal(1e-200), [](Solver& solver) {
    EXPECT_FALSE(is_success(outcome_of(solver, {0, 0, 4e200}).status));
    for (const double bad : {std::nan(""), HUGE_VAL}) {
      EXPECT_EQ(outcome_of(solver, {0, bad, 4}).status, Status::not_finite);
      Vector x{0, bad, 0};
      EXPECT_EQ(solver.solve(Vector{0, 0, 4}, x).status, Status::not_finite);
    }
    EXPECT_TRUE(converged_to(outcome_of(solver, {0, 0, 4e-200}), {1, 2, 3}));
  });
}

TEST_P(HardSystems, TheLastAllowedIterationCounts) {
  const Vector b = random_vector(144);
  for_each_pair(laplacian(2, 12), [&](Solver& solver) {
    const Outcome unhurried = outcome_of(solver, b);
    for (const Count cap : {unhurried.iterations, unhurried.iterations - 1, Count{0}}) {
      Options capped = solver.options();
      capped.max_iterations = cap;
      solver.set_options(capped);
      const Outcome outcome = outcome_of(solver, b);
      EXPECT_EQ(outcome.status, cap == unhurried.iterations ? Status::converged : Status::max_iterations);
      EXPECT_EQ(outcome.iterations, cap);
      EXPECT_NEAR(outcome.relative_residual, relative_residual(laplacian(2, 12), b, outcome.x), 1e-14);
    }
  });
}

TEST_P(HardSystems, BelowTheRoundingFloor) {
  Options exact = options();
  exact.rtol = 0;
  const auto stops = [](const SparseMatrix& a, const Vector& b, double floor, Solver& solver) {
    const Outcome outcome = outcome_of(solver, b);
    EXPECT_EQ(name_of(outcome.status), "rounding_limit");
    EXPECT_LT(outcome.iterations, 2000);
    EXPECT_LT(relative_residual(a, b, outcome.x), floor);
  };
  for_each_pair(
      laplacian(2, 9), [&](Solver& solver) { stops(laplacian(2, 9), random_vector(81), 2e-15, solver); },
      exact);

  if (!std::filesystem::exists(test_data("matrices/nos7.mtx")))
    GTEST_SKIP() << "GRAPHSOLVE_TEST_DATA has no matrices/";
  const SparseMatrix nos7 = read_system_matrix(test_data("matrices/nos7.mtx"));
  exact.rtol = 1e-10;
  exact.restart = 150;
  for (const Options& pair : every_pair(exact, false)) {
    Solver solver(arrays_of(nos7), pair);
    SCOPED_TRACE(solver.choice());
    if (pair.preconditioner != PreconditionerKind::none) {
      stops(nos7, row_sums(nos7), 2e-7, solver);
      continue;
    }
    // Unaided, a method is still far above the floor at this cap, and must not blame rounding.
    Options capped = pair;
    capped.max_iterations = 300;
    solver.set_options(capped);
    const Outcome outcome = outcome_of(solver, row_sums(nos7));
    EXPECT_EQ(name_of(outcome.status), "max_iterations");
    EXPECT_GT(relative_residual(nos7, row_sums(nos7), outcome.x), 1e-5);
  }
}

TEST_P(HardSystems, NewValuesAndOtherBuffers) {
  for_each_pair(tridiagonal(), [](Solver& solver) {
    const Array b(device(), Vector{0, 0, 4});
    Array first(device(), 3);
    Array second(device(), 3);
    EXPECT_EQ(solver.solve(b, first).status, Status::converged);
    const Vector before = first.download();
    solver.update_values(to_sparse(tridiagonal(2)).values);
    EXPECT_EQ(solver.solve(b, second).status, Status::converged);
    EXPECT_LT(max_difference(second.download(), {0.5, 1, 1.5}), 1e-9);
    EXPECT_EQ(first.download(), before);
  });
}

TEST_P(HardSystems, OnGridsToo) {
  for (const Options& pair : every_pair(options(), true)) {
    // Three cells of width 1: A is T, but for a 3 in the corners.
    GridMatrix a{{3}};
    a.upper = {3};
    Solver solver(a, pair);
    SCOPED_TRACE(solver.choice());
    EXPECT_TRUE(converged_to(outcome_of(solver, {0, 0, 0}, {1, 1, 1}), {0, 0, 0}, 0));
    EXPECT_EQ(outcome_of(solver, {1, 0, 7}, {1, 2, 3}).iterations, 0);
    for (const double x : {1e-200, 1e200})
      EXPECT_TRUE(converged_to(outcome_of(solver, {x, 0, 7 * x}), {x, 2 * x, 3 * x}, 1e-9 * x));
    a.boundary.fill(Boundary::neumann());
    solver.update(a);
    EXPECT_TRUE(converged_to(outcome_of(solver, {1, 0, 0}), {5.0 / 9, -1.0 / 9, -4.0 / 9}));
  }
}

}  // namespace
}  // namespace graphsolve::testing
