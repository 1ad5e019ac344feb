#include <nlohmann/json.hpp>

#include <numeric>

#include "tests/api/callers.hpp"
#include "tests/support/expect_error.hpp"

namespace graphsolve::testing {
namespace {

constexpr Index side = 32;
constexpr Count cells = Count{side} * side;
constexpr double width = 0.15;
/// The last solution then leaves a residual near 5e-4, and a straight line through the last two near 4e-7.
constexpr double slowly = 5e-4 * width;
constexpr int steps = 12;
/// By then the history is full at every order.
constexpr int first_steps = 4;
/// The solves aim at 1e-8, and an independent assembly rounds differently.
constexpr double asked_residual = 1.01e-8;

using Counts = std::vector<Count>;

/// No few shapes add up to a bump that travels, so the last solutions never span the next.
Vector bump_at(double centre_x, double centre_y = 0.45) {
  Vector values(cells);
  for (Index cell = 0; cell < cells; ++cell) {
    const Index row = cell / side;
    const double x = (cell % side + 0.5) / side - centre_x;
    const double y = (row + 0.5) / side - centre_y;
    values[cell] = std::exp(-(x * x + y * y) / (width * width));
  }
  return values;
}

Vector slow_bump(int step) { return bump_at(0.4 + slowly * step); }

Count settled_sum(const Counts& iterations) {
  return std::accumulate(iterations.begin() + first_steps, iterations.end(), Count{0});
}

/// `iterations_at` gives each step's iterations at an order.
void expect_every_order_to_save(const std::function<Counts(int order)>& iterations_at) {
  const Count plain = settled_sum(iterations_at(0));
  ASSERT_GT(plain, 0);
  for (const int order : {1, 2, 3})
    EXPECT_LE(10 * settled_sum(iterations_at(order)), 6 * plain) << "order " << order;
}

/// Each solve is given the last one's x, and is checked against `a`.
Counts iterations_of(Solver solver, const SparseMatrix& a, const std::function<Vector(int step)>& b_at) {
  Counts iterations;
  Vector x(cells);
  for (int step = 0; step < steps; ++step) {
    const Vector b = b_at(step);
    const SolveResult result = solver.solve(b, x);
    EXPECT_EQ(name_of(result.status), "converged");
    EXPECT_LE(relative_residual(a, result.projected_out > 0 ? without_mean(b) : b, x), asked_residual);
    iterations.push_back(result.iterations);
  }
  return iterations;
}

class Extrapolation : public EmbeddingTest {
 protected:
  static Options of_order(int order) {
    Options chosen = options();
    chosen.rtol = 1e-8;
    chosen.extrapolation = order;
    return chosen;
  }
  /// With an array, `auto` takes multigrid. The transform would leave no iterations to save.
  static GridMatrix square_grid() {
    static const Vector ones(cells, 1);
    return {.cells = {side, side}, .diffusion = ones};
  }
  static Counts on_the_square(int order, const std::function<Vector(int step)>& b_at) {
    static const SparseMatrix a = AssembledGrid(square_grid()).a;
    return iterations_of(Solver(square_grid(), of_order(order)), a, b_at);
  }
};
GS_ON_EVERY_EXECUTOR(Extrapolation);

TEST_P(Extrapolation, SavesIterationsOnAGrid) {
  expect_every_order_to_save([](int order) { return on_the_square(order, slow_bump); });
}

TEST_P(Extrapolation, SavesIterationsOnMatrices) {
  for (const SparseMatrix& a : {random_lattice(side, 1), swirl(side, 1)}) {
    expect_every_order_to_save([&](int order) {
      Options chosen = of_order(order);
      chosen.preconditioner = PreconditionerKind::amg;
      return iterations_of(Solver(CsrArrays{a.rows, a.offsets, a.columns, a.values}, chosen), a, slow_bump);
    });
  }
}

TEST_P(Extrapolation, SavesIterationsWithANullSpace) {
  GridMatrix closed = square_grid();
  closed.boundary.fill(Boundary::neumann());
  const SparseMatrix a = AssembledGrid(closed).a;
  expect_every_order_to_save(
      [&](int order) { return iterations_of(Solver(closed, of_order(order)), a, slow_bump); });

  Solver solver(closed, of_order(2));
  for (int step = 0; step < 5; ++step) {
    const Vector x = solution_of(solver, slow_bump(step));
    EXPECT_LE(relative_difference(without_mean(x), x), 1e-12);
  }
}

TEST_P(Extrapolation, EachOrderSavesMoreWhenTheSourceIsFast) {
  const auto fast_bump = [](int step) { return bump_at(0.4 + 0.03 * width * step); };
  Count before = settled_sum(on_the_square(0, fast_bump));
  for (const int order : {1, 2, 3}) {
    const Count now = settled_sum(on_the_square(order, fast_bump));
    EXPECT_LT(now, before) << "order " << order;
    before = now;
  }
}

TEST_P(Extrapolation, AJumpCostsAtMostOneIterationMoreThanThePlainGuess) {
  const std::vector<std::function<Vector(int)>> sources{
      [](int step) { return step < 6 ? slow_bump(step) : bump_at(0.7 - slowly * step, 0.7); },
      [](int step) { return scaled(slow_bump(step), step < 6 ? 1 : -1e6); },
      [](int step) { return step == 6 ? random_vector(cells) : slow_bump(step); },
      [](int step) { return random_vector(cells, step); }};
  for (std::size_t source = 0; source < sources.size(); ++source) {
    const Counts plain = on_the_square(0, sources[source]);
    for (const int order : {1, 2, 3}) {
      const Counts iterations = on_the_square(order, sources[source]);
      for (int step = 0; step < steps; ++step)
        EXPECT_LE(iterations[step], plain[step] + 1)
            << "source " << source << ", order " << order << ", step " << step;
    }
  }
}

TEST_P(Extrapolation, ASourceAtRestOrOfZeroNeedsNoIterations) {
  const Counts iterations = on_the_square(3, [](int step) { return step < 7 ? slow_bump(0) : Vector(cells); });
  EXPECT_GT(iterations[0], 0);
  EXPECT_EQ(Counts(iterations.begin() + 1, iterations.end()), Counts(steps - 1));
}

TEST_P(Extrapolation, KeepsAGivenGuessThatIsBetter) {
  Solver solver(square_grid(), of_order(1));
  for (const int step : {0, 1}) solution_of(solver, slow_bump(step));
  Solver exact(square_grid(), options());
  const Vector b = bump_at(0.5);
  const Vector guess = solution_of(exact, b);
  Vector x = guess;
  EXPECT_EQ(solver.solve(b, x).iterations, 0);
  EXPECT_EQ(x, guess);
}

TEST_P(Extrapolation, ForgetsASolveThatFailed) {
  Solver solver(square_grid(), of_order(1));
  for (const int step : {0, 1}) solution_of(solver, slow_bump(step));
  Vector x(cells);
  EXPECT_EQ(name_of(solver.solve(Vector(cells, NAN), x).status), "not_finite");
  solution_of(solver, slow_bump(2));
  EXPECT_LE(solver.residual_history().at(0), 1e-5);
}

TEST_P(Extrapolation, KeepsItsHistoryInDoublesWhenXHoldsFloats) {
  Solver solver(square_grid(), of_order(1));
  Floats x(cells);
  for (int step = 0; step < 4; ++step) ASSERT_TRUE(is_success(solver.solve(slow_bump(step), x).status));
  // Solutions that had been rounded would leave about 1e-5.
  EXPECT_LE(solver.residual_history().at(0), 1e-6);
}

TEST_P(Extrapolation, SavesIterationsInACapturedStepWhoseMatrixChanges) {
  const auto diffusion_at = [](int step) {
    Vector k = bump_at(0.6 - slowly * step, 0.6);
    for (double& value : k) value += 1;
    return k;
  };
  expect_every_order_to_save([&](int order) {
    Array k(device(), diffusion_at(0));
    Solver solver(GridMatrix{.cells = {side, side}, .diffusion = k}, of_order(order));
    CapturedStep captured(solver, slow_bump(0), false);
    Counts iterations;
    for (int step = 0; step < steps; ++step) {
      k.upload(diffusion_at(step));
      captured.b().upload(slow_bump(step));
      iterations.push_back(captured.run().iterations);
    }
    const Vector last = diffusion_at(steps - 1);
    const AssembledGrid expected({.cells = {side, side}, .diffusion = last});
    EXPECT_LE(expected.residual(slow_bump(steps - 1), captured.x().download()), asked_residual);
    return iterations;
  });
}

TEST_P(Extrapolation, TheHistorySurvivesUpdatesOfTheSameSizeOnly) {
  Solver solver(square_grid(), of_order(1));
  // These solves are given zero, which leaves a residual of 1.
  const auto first_residual = [&](const Vector& b) {
    solution_of(solver, b);
    return solver.residual_history().at(0);
  };
  EXPECT_NEAR(first_residual(slow_bump(0)), 1, 1e-12);
  first_residual(slow_bump(1));
  GridMatrix changed = square_grid();
  changed.reaction = 1e-4;
  solver.update(changed);
  EXPECT_LE(first_residual(slow_bump(2)), 1e-3);
  const SparseMatrix a = AssembledGrid(changed).a;
  solver.update(CsrArrays{a.rows, a.offsets, a.columns, a.values});
  EXPECT_LE(first_residual(slow_bump(3)), 1e-3);
  solver.update_values(scaled(a.values, 1.00001));
  EXPECT_LE(first_residual(slow_bump(4)), 1e-3);

  solver.update(GridMatrix{{side, side / 2}});
  EXPECT_NEAR(first_residual(Vector(cells / 2, 1)), 1, 1e-12);
}

TEST_P(Extrapolation, SavesIterationsInAStudysTimeSteps) {
  expect_every_order_to_save([](int order) {
    // The steps are long, so that u soon forgets its start and follows the source.
    Study study = Study::parse(
        "problem: {grid: {cells: [32, 32]}, source: 'exp(-((x - 0.4 - 7.5e-7*t)^2 + (y - 0.45)^2)/0.15^2)'}\n"
        "time: {end: 1600, step: 100, scheme: backward_euler}\nsolver: {preconditioner: multigrid}");
    study.set("solver.extrapolation=" + std::to_string(order));
    study.set(GetParam().gpu ? "execution.device=gpu" : "execution.device=cpu");
    study.set(std::string("execution.mode=") +
              std::array{"loop", "replay", "stream"}.at(static_cast<int>(run_options().mode)));
    const StudyResult result = study.run();
    EXPECT_EQ(name_of(result.status), "converged");
    const nlohmann::json solves = nlohmann::json::parse(result.report).at("solves");
    Counts iterations;
    for (int step = 16 - steps; step < 16; ++step)
      iterations.push_back(solves.at(step).at("iterations").get<Count>());
    return iterations;
  });
}

TEST_P(Extrapolation, TheOrderIsFromZeroToThree) {
  EXPECT_EQ(Options::parse("solver: {extrapolation: 3}").extrapolation, 3);
  EXPECT_EQ(Options::parse("solver: {rtol: 1e-3}").extrapolation, 0);
  EXPECT_TRUE(refuses([] { Options::parse("solver: {extrapolation: 4}"); }, {"extrapolation"}));
  for (const int order : {-1, 4})
    EXPECT_TRUE(refuses([&] { return Solver(square_grid(), of_order(order)); }, {"extrapolation"}));
}

}  // namespace
}  // namespace graphsolve::testing
