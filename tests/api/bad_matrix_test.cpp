#include "tests/api/callers.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/pairs.hpp"

// An `enqueue_update` cannot throw for a bad value, so the solves after it must report that.
namespace graphsolve::testing {
namespace {

using Kind = PreconditionerKind;

/// A 12 x 9 grid with arrays to spoil.
class BadMatrix : public EmbeddingTest {
 protected:
  static constexpr Count cell_3_4 = 3 + 12 * 4;

  GridMatrix grid() const {
    return {.cells = {12, 9}, .diffusion = k, .reaction = reaction, .boundary = {Boundary::dirichlet(wall)}};
  }

  /// Captured and blocking solves both report it, and leave x alone.
  static void expect_bad(Solver& solver, CapturedStep& step, std::initializer_list<std::string> words) {
    const std::string choice = solver.choice();
    const Vector guess = random_vector(solver.rows(), 9);
    step.x().upload(guess);
    const SolveResult captured = step.run();
    EXPECT_EQ(name_of(captured.status), "bad_matrix");
    EXPECT_EQ(captured.iterations, 0);
    EXPECT_TRUE(mentions(solver.explain(captured), words));
    EXPECT_EQ(step.x().download(), guess);

    Vector x = guess;
    const SolveResult blocking = solver.solve(step.b(), x);
    EXPECT_EQ(name_of(blocking.status), "bad_matrix");
    EXPECT_TRUE(mentions(solver.explain(blocking), words));
    EXPECT_EQ(x, guess);
    EXPECT_EQ(solver.choice(), choice);
  }

  Vector k = positive_vector(108, 2);
  Vector reaction = positive_vector(108, 3);
  Vector wall = random_vector(9, 4);
  Vector b = random_vector(108);
};
GS_ON_EVERY_EXECUTOR(BadMatrix);

TEST_P(BadMatrix, OnAGridIsNamedAsByUpdateAndTheNextGoodValuesRecover) {
  GridOnDevice there(device(), grid());
  Solver solver(there.matrix(), options());
  CapturedStep step(solver, b);
  const Vector before = step.solution();
  const auto spoil = [&](double& value, double bad, std::initializer_list<std::string> words) {
    SCOPED_TRACE(bad);
    const double good = std::exchange(value, bad);
    there.upload();
    EXPECT_TRUE(refuses([&] { return Solver(there.matrix(), options()); }, words));
    expect_bad(solver, step, words);
    value = good;
    there.upload();
    EXPECT_EQ(step.solution(), before);
  };
  for (const double bad : Vector{-2, 0, NAN, INFINITY}) spoil(k[cell_3_4], bad, {"diffusion", "cell (3, 4)"});
  for (const double bad : Vector{NAN, -INFINITY}) {
    spoil(reaction[cell_3_4], bad, {"reaction", "cell (3, 4)"});
    spoil(wall[4], bad, {"x_min", "cell (0, 4)"});
  }
  EXPECT_LE(AssembledGrid(grid()).residual(b, before), small_residual);
}

TEST_P(BadMatrix, IsNotANegativeReactionThatLeavesTheMatrixDefinite) {
  GridOnDevice there(device(), grid());
  Solver solver(there.matrix(), options());
  std::ranges::fill(reaction, -2);
  there.upload();
  EXPECT_LE(AssembledGrid(grid()).residual(b, CapturedStep(solver, b).solution()), small_residual);
}

TEST_P(BadMatrix, InCsrValuesIsNamedAsByUpdateAndTheNextGoodValuesRecover) {
  const SparseMatrix a = random_lattice(14, 1);
  for (const Kind kind : {Kind::automatic, Kind::jacobi, Kind::chebyshev, Kind::amg, Kind::ilu0, Kind::none}) {
    Array values(device(), a.values);
    const Options chosen = with_pair(options(), kind == Kind::automatic ? Method::automatic : Method::cg, kind);
    Solver solver(arrays_of(a, values), chosen);
    SCOPED_TRACE(solver.choice());
    CapturedStep step(solver, random_vector(a.rows));
    const Vector before = step.solution();
    const auto spoil = [&](Count entry, double bad, std::initializer_list<std::string> words) {
      Vector spoilt = a.values;
      spoilt[entry] = bad;
      values.upload(spoilt);
      EXPECT_TRUE(refuses([&] { return Solver(arrays_of(a, values), chosen); }, words));
      expect_bad(solver, step, words);
      values.upload(a.values);
      EXPECT_EQ(step.solution(), before);
    };
    for (const double bad : Vector{NAN, INFINITY}) spoil(a.offsets[7], bad, {"row 7", "finite"});
    // This message counts rows from 1.
    if (divides_by_the_diagonal(chosen)) spoil(diagonal_entry(a, 6), 0, {"diagonal", "row 7"});
  }
}

TEST_P(BadMatrix, LeavesEveryKindOfXAlone) {
  for (const int order : {0, 2}) {
    Options chosen = options();
    chosen.extrapolation = order;
    Array diffusion(device(), k);
    Solver solver(GridMatrix{.cells = {12, 9}, .diffusion = diffusion}, chosen);
    for (const double factor : {1.0, 1.1, 1.2}) solution_of(solver, scaled(b, factor));
    diffusion.upload(Vector(108, -1));
    solver.enqueue_update();

    const Vector guess = random_vector(108, 9);
    const Vector padded = in_ghosts(guess, 12, 7);
    for (const bool from_zero : {false, true}) {
      const auto status_with = [&](auto&& x) {
        return name_of(solver.solve(b, x, {.start_from_zero = from_zero}).status);
      };
      Vector on_host = guess;
      Array dense(device(), guess);
      Array strided(device(), padded);
      Floats floats_on_host = narrowed(guess);
      FloatArray floats(device(), floats_on_host);
      EXPECT_EQ(status_with(on_host), "bad_matrix");
      EXPECT_EQ(status_with(dense), "bad_matrix");
      EXPECT_EQ(status_with(inside_ghosts(strided.data(), {12, 9})), "bad_matrix");
      EXPECT_EQ(status_with(floats_on_host), "bad_matrix");
      EXPECT_EQ(status_with(floats), "bad_matrix");
      EXPECT_EQ(on_host, guess);
      EXPECT_EQ(dense.download(), guess);
      EXPECT_EQ(strided.download(), padded);
      EXPECT_EQ(floats_on_host, narrowed(guess));
      EXPECT_EQ(floats.download(), narrowed(guess));
    }
  }
}

TEST_P(BadMatrix, OutlastsARefusedChangeAndStillRecoversWithoutWaiting) {
  const SparseMatrix a = random_lattice(14, 1);
  const Vector ones(a.rows, 1);
  Vector spoilt = a.values;
  spoilt[diagonal_entry(a, 6)] = 0;
  Array values(device(), a.values);
  Options amg = with_pair(options(), Method::cg, Kind::amg);
  Solver solver(arrays_of(a, values), amg);
  values.upload(spoilt);
  solver.enqueue_update();

  amg.rtol = 1e-3;
  EXPECT_TRUE(refuses([&] { solver.set_options(amg); }, {"row 7"}));
  EXPECT_TRUE(refuses([&] { solver.update(arrays_of(a, spoilt)); }, {"row 7"}));
  Vector x(a.rows);
  EXPECT_EQ(name_of(solver.solve(ones, x).status), "bad_matrix");

  values.upload(a.values);
  solver.enqueue_update();
  EXPECT_LE(relative_residual(a, ones, solution_of(solver, ones)), small_residual);
}

TEST_P(BadMatrix, RefusesNewOptionsUntilAnUpdateThatWaitsRecovers) {
  const auto expect_refusal = [&](Solver& solver, Array& array) {
    const Vector good = array.download();
    array.upload(Vector(good.size(), NAN));
    solver.enqueue_update();
    Vector x(solver.rows());
    EXPECT_EQ(name_of(solver.solve(Vector(x.size(), 1), x).status), "bad_matrix");
    EXPECT_THROW(solver.set_options(with_pair(options(), Method::gmres, Kind::jacobi)), InputError);
    EXPECT_EQ(solver.options().method, Method::automatic);
    array.upload(good);
  };
  Array diffusion(device(), k);
  const GridMatrix on_a_grid{.cells = {12, 9}, .diffusion = diffusion};
  Solver solver(on_a_grid, options());
  expect_refusal(solver, diffusion);
  solver.update(on_a_grid);
  EXPECT_LE(AssembledGrid({.cells = {12, 9}, .diffusion = k}).residual(b, solution_of(solver, b)),
            small_residual);

  const SparseMatrix a = random_lattice(14, 1);
  const Vector ones(a.rows, 1);
  Array values(device(), a.values);
  solver.update(arrays_of(a, values));
  for (const Reuse reuse : {Reuse::refresh, Reuse::keep, Reuse::rebuild}) {
    expect_refusal(solver, values);
    solver.update_values(values, reuse);
    EXPECT_LE(relative_residual(a, ones, solution_of(solver, ones)), small_residual);
  }
}

}  // namespace
}  // namespace graphsolve::testing
