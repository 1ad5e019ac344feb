#include <algorithm>

#include "tests/api/callers.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/pairs.hpp"

namespace graphsolve::testing {
namespace {

static_assert(!std::is_convertible_v<Floats, Coefficient> && std::is_convertible_v<Floats&, Coefficient>);
static_assert(!std::is_convertible_v<Floats, LastingArray> && std::is_convertible_v<Floats&, LastingArray>);

/// Half a unit in a float's last place, and a little for the solve.
constexpr double one_rounding = 7e-8;

class Float32 : public EmbeddingTest {
 protected:
  static GridMatrix grid() {
    return {.cells = {12, 9}, .reaction = 30, .boundary = {Boundary::dirichlet(0.01)}};
  }
  Vector exact() const { return solve_dense(to_dense(system.a), system.whole(b)); }

  AssembledGrid system{grid()};
  Floats float_b = narrowed(random_vector(108));
  Vector b = widened(float_b);
};
GS_ON_EVERY_EXECUTOR(Float32);

TEST_P(Float32, AFloatBGivesTheBitsOfItsDoubles) {
  Solver solver(grid(), options());
  const Vector expected = solution_of(solver, b);
  Vector x(108);
  EXPECT_EQ(name_of(solver.solve(float_b, x).status), "converged");
  EXPECT_EQ(x, expected);
  Array there(device(), 108);
  EXPECT_EQ(name_of(solver.solve(FloatArray(device(), float_b), there).status), "converged");
  EXPECT_EQ(there.download(), expected);
  EXPECT_LE(system.residual(b, x), 1e-10);
}

TEST_P(Float32, XIsRoundedAfterTheSolveAndTheResidualIsThatOfTheRoundedX) {
  const Vector expected = exact();
  for (const Options& pair : every_pair(options(), true)) {
    Solver solver(grid(), pair);
    SCOPED_TRACE(solver.choice());
    const std::string choice = solver.choice();
    Floats x(108);
    const SolveResult result = solver.solve(b, x);
    EXPECT_EQ(name_of(result.status), "rounding_limit");
    EXPECT_LE(relative_difference(widened(x), expected), one_rounding);
    const double residual = system.residual(b, widened(x));
    EXPECT_GT(residual, 1e-9);
    EXPECT_NEAR(result.relative_residual, residual, 1e-4 * residual);
    EXPECT_GE(result.rounding_floor, residual);
    EXPECT_NE(solver.explain(result), "");
    EXPECT_EQ(solver.choice(), choice);
  }
}

TEST_P(Float32, AToleranceThatFloatsCanMeetConvergesAndXIsTheNextGuess) {
  Options loose = options();
  loose.rtol = 1e-4;
  Solver solver(grid(), loose);
  FloatArray x(device(), Floats(108, NAN));
  const SolveResult result = solver.solve(float_b, x, {.start_from_zero = true});
  EXPECT_EQ(name_of(result.status), "converged");
  EXPECT_NEAR(result.relative_residual, system.residual(b, widened(x.download())), 1e-12);
  EXPECT_LE(result.relative_residual, 1e-4);
  EXPECT_EQ(solver.solve(float_b, x).iterations, 0);
}

TEST_P(Float32, ASolveThatIsCutShortIsNoRoundingLimit) {
  Options few = options();
  few.preconditioner = PreconditionerKind::multigrid;
  few.max_iterations = 1;
  Solver solver(GridMatrix{{40, 40}}, few);
  const Vector source = random_vector(1600);
  Floats x(1600);
  const SolveResult result = solver.solve(source, x);
  EXPECT_EQ(name_of(result.status), "max_iterations");
  EXPECT_NEAR(result.relative_residual, AssembledGrid({{40, 40}}).residual(source, widened(x)), 1e-12);
}

TEST_P(Float32, AnXBeyondTheRangeOfFloatsIsNotFinite) {
  Solver solver(grid(), options());
  Floats x(108);
  EXPECT_EQ(name_of(solver.solve(scaled(b, 1e60), x).status), "not_finite");
  EXPECT_TRUE(is_success(solver.solve(b, x, {.start_from_zero = true}).status));
  EXPECT_LE(relative_difference(widened(x), exact()), one_rounding);
}

TEST_P(Float32, AnXThatUnderflowsIsJudgedByItsResidual) {
  const Vector faint = scaled(b, 1e-42);
  Floats x(108);
  EXPECT_EQ(name_of(Solver(GridMatrix{{12, 9}}, options()).solve(faint, x).status), "not_finite");
  Options absolute = options();
  absolute.atol = 1e-12;
  std::ranges::fill(x, 1e-40F);
  EXPECT_EQ(name_of(Solver(GridMatrix{{12, 9}}, absolute).solve(faint, x).status), "converged");
}

TEST_P(Float32, AStatedNullSpaceOutlastsTheRoundingOfCsrValues) {
  const SparseMatrix first = random_lattice(40, 1, 1, 0);
  FloatArray values(device(), narrowed(first.values));
  Solver solver(CsrArrays{first.rows, first.offsets, first.columns, values, 0, NullSpace::constant}, options());
  const Vector source = without_mean(random_vector(first.rows));
  // The answer is that of the unrounded matrix, as nearly as floats can say what that was.
  const auto expect_answer = [&](const Vector& x, const SparseMatrix& a) {
    EXPECT_EQ(name_of(solver.result().status), "converged");
    EXPECT_LE(relative_residual(a, source, x), 1e-6);
  };
  expect_answer(solution_of(solver, source), first);
  CapturedStep step(solver, source);
  const SparseMatrix next = random_lattice(40, 2, 1e5, 0);
  values.upload(narrowed(next.values));
  expect_answer(step.solution(), next);
}

TEST_P(Float32, WithANullSpaceTheResidualLeavesTheMeanOut) {
  GridMatrix closed{{12, 9}};
  closed.boundary.fill(Boundary::neumann());
  Solver solver(closed, options());
  Floats x(108);
  const SolveResult result = solver.solve(float_b, x);
  EXPECT_EQ(name_of(result.status), "rounding_limit");
  const double residual = AssembledGrid(closed).residual(without_mean(b), widened(x));
  EXPECT_NEAR(result.relative_residual, residual, 1e-4 * residual);
}

TEST_P(Float32, GhostCellsAreNeitherReadNorWritten) {
  Solver solver(grid(), options());
  Floats dense(108);
  ASSERT_TRUE(is_success(solver.solve(float_b, dense).status));
  const Floats expected = narrowed(in_ghosts(widened(dense), 12, -7));
  const Floats padded_b = narrowed(in_ghosts(b, 12, NAN));
  Floats x = narrowed(in_ghosts(Vector(108), 12, -7));
  const FloatArray b_there(device(), padded_b);
  FloatArray x_there(device(), x);
  const auto solves = [&](const float* from, float* to) {
    return is_success(solver.solve(inside_ghosts(from, {12, 9}), inside_ghosts(to, {12, 9})).status);
  };
  EXPECT_TRUE(solves(padded_b.data(), x.data()));
  EXPECT_TRUE(solves(b_there.data(), x_there.data()));
  EXPECT_EQ(x, expected);
  EXPECT_EQ(x_there.download(), expected);
}

TEST_P(Float32, BAndXMayBeOneArrayInACapture) {
  Solver solver(grid(), options());
  FloatArray both(device(), float_b);
  solver.prepare(both, both);
  const std::size_t bytes = solver.memory_bytes();
  Replay replay(device());
  replay.record([&](StreamHandle stream) { solver.enqueue(both, both, stream); });
  replay.launch();
  const SolveResult result = solver.result();
  const Vector x = widened(both.download());
  EXPECT_EQ(name_of(result.status), "rounding_limit");
  EXPECT_LE(relative_difference(x, exact()), one_rounding);
  EXPECT_NEAR(result.relative_residual, system.residual(b, x), 1e-12);
  EXPECT_EQ(solver.memory_bytes(), bytes);
}

TEST_P(Float32, SolveManyStepsThroughEachArrayByItsOwnType) {
  Solver solver(SmallSystem().arrays(), options());
  const Vector all_b{0, 0, 4, 4, 0, 0};
  const Vector expected{1, 2, 3, 3, 2, 1};
  Floats floats(6);
  Vector doubles(6);
  EXPECT_TRUE(is_success(solver.solve_many(2, all_b, floats).at(1).status));
  EXPECT_TRUE(is_success(solver.solve_many(2, narrowed(all_b), doubles).at(1).status));
  EXPECT_EQ(widened(floats), expected);
  EXPECT_LE(max_difference(doubles, expected), 1e-10);

  // These touch but do not overlap, unless floats are taken for doubles.
  Floats halves{0, 0, 4, 4, 0, 0, 0, 0, 0, 0, 0, 0};
  EXPECT_EQ(solver.solve_many(2, halves.data(), halves.data() + 6).size(), 2U);
  EXPECT_EQ(Vector(halves.begin() + 6, halves.end()), expected);
  EXPECT_TRUE(refuses([&] { return solver.solve_many(2, halves.data(), halves.data() + 5); }, {"overlap"}));
}

TEST_P(Float32, FloatCoefficientsGiveTheBitsOfTheirDoubles) {
  const Floats k = narrowed(positive_vector(108, 2));
  const Floats wall = narrowed(random_vector(9, 3));
  const Vector wide_k = widened(k);
  const Vector wide_wall = widened(wall);
  const auto grid_of = [&](const Coefficient& cells, const Coefficient& on_wall) {
    return GridMatrix{.cells = {12, 9},
                      .diffusion_by_axis = {cells, wide_k},
                      .reaction = cells,
                      .boundary = {Boundary::robin(2, 1, on_wall)}};
  };
  Solver doubles(grid_of(wide_k, wide_wall), options());
  const Vector expected = solution_of(doubles, b);
  EXPECT_LE(AssembledGrid(grid_of(wide_k, wide_wall)).residual(b, expected), 1e-10);

  Solver solver(grid_of(k, wall), options());
  EXPECT_EQ(solution_of(solver, b), expected);
  solver.update(grid());
  const FloatArray k_there(device(), k);
  const FloatArray wall_there(device(), wall);
  solver.update(grid_of(k_there, wall_there));
  EXPECT_EQ(solution_of(solver, b), expected);
}

TEST_P(Float32, TwoFloatArraysAreNotTakenForOne) {
  const Floats kx = narrowed(positive_vector(108, 2));
  const Floats ky = narrowed(positive_vector(108, 3, 2));
  const Vector wide_kx = widened(kx);
  const Vector wide_ky = widened(ky);
  Solver solver(GridMatrix{.cells = {12, 9}, .diffusion_by_axis = {kx, ky}}, options());
  const AssembledGrid expected({.cells = {12, 9}, .diffusion_by_axis = {wide_kx, wide_ky}});
  EXPECT_LE(expected.residual(b, solution_of(solver, b)), 1e-10);
}

TEST_P(Float32, CsrValuesMayChangeTheirTypeFromOneUpdateToTheNext) {
  const auto rounded_lattice = [](unsigned seed) {
    SparseMatrix a = random_lattice(14, seed);
    a.values = widened(narrowed(a.values));
    return a;
  };
  const Vector source = random_vector(196);
  const SparseMatrix first = rounded_lattice(1);
  const FloatArray first_values(device(), narrowed(first.values));
  Solver solver(CsrArrays{first.rows, first.offsets, first.columns, first_values}, options());
  const auto expect_matrix = [&](const SparseMatrix& a) {
    EXPECT_LE(relative_residual(a, source, solution_of(solver, source)), 1e-10);
  };
  expect_matrix(first);
  const SparseMatrix second = rounded_lattice(2);
  const Array doubles(device(), second.values);
  solver.update_values(doubles);
  expect_matrix(second);
  solver.update_values(narrowed(first.values), Reuse::keep);
  expect_matrix(first);
  EXPECT_EQ(doubles.download(), second.values);
}

TEST_P(Float32, BadFloatsAreNamed) {
  Solver solver(grid(), options());
  Floats k(108, 1);
  k[3 + 12 * 4] = -2;
  EXPECT_TRUE(refuses([&] { solver.update(GridMatrix{.cells = {12, 9}, .diffusion = k}); },
                      {"diffusion: is -2 in cell (3, 4)"}));
  EXPECT_TRUE(refuses([&] { solver.update(GridMatrix{.cells = {12, 8}, .reaction = k}); },
                      {"reaction has 108 values"}));
  Floats x(107);
  EXPECT_TRUE(refuses([&] { return solver.solve(b, x); }, {"x has 107 values, but 108"}));
  EXPECT_TRUE(refuses([&] { return solver.solve(b, ArrayRef<float>()); }, {"x is null"}));
  solver.update(SmallSystem().arrays());
  EXPECT_TRUE(refuses([&] { solver.update_values(Floats{2, -1, -1, NAN, -1, -1, 2}); }, {"row 1", "finite"}));
}

}  // namespace
}  // namespace graphsolve::testing
