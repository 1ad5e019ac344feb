#include "graphsolve/graphsolve.h"
#include "tests/api/rough_reference.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/pairs.hpp"

namespace graphsolve::testing {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

class RoughGrids : public EmbeddingTest {
 protected:
  static Vector with_nan_in_gaps(const RoughCase& grid, Vector values) {
    for (Index cell = 0; cell < grid.size(); ++cell) values[cell] = grid.is_unknown(cell) ? values[cell] : nan;
    return values;
  }

  static void expect_the_dense_answer(const RoughCase& grid, const Options& chosen) {
    const Vector b = with_nan_in_gaps(grid, random_vector(grid.size()));
    const RoughCase::Answer expected = grid.solve(b);
    const RoughOnDevice arrays(device(), grid);
    Solver solver(arrays.matrix(), chosen);
    SCOPED_TRACE(solver.choice());
    Vector x = with_nan_in_gaps(grid, random_vector(grid.size(), 2));
    const SolveResult result = solver.solve(b, x);
    EXPECT_TRUE(is_success(result.status)) << solver.explain(result);
    EXPECT_LE(max_difference(x, expected.x), 1e-7 * max_difference(expected.x, Vector(x.size())));
    EXPECT_EQ(solver.sealed_regions(), expected.sealed_regions);
  }

  /// Closes every face along x between the columns `at - 1` and `at`.
  static void build_wall(RoughCase& grid, Index at) {
    for (Index cell = at; cell < grid.size(); cell += grid.stride(1))
      grid.faces[0][grid.face_of(cell, 0, false)] = 0;
  }
};
GS_ON_EVERY_EXECUTOR(RoughGrids);

TEST_P(RoughGrids, RandomOnesAgreeWithADenseSolve) {
  const std::vector<std::vector<std::int64_t>> shapes{{37},      {13, 11},  {2, 29}, {5, 6, 4},
                                                      {7, 1, 9}, {6, 2, 5}, {1}};
  for (unsigned seed = 0; seed < 28; ++seed) {
    SCOPED_TRACE(seed);
    Options chosen = options();
    if (seed % 5 == 0) chosen.precision = Precision::full;
    expect_the_dense_answer(RoughCase::random(shapes[seed % shapes.size()], seed), chosen);
  }
}

TEST_P(RoughGrids, EveryMethodSolvesThem) {
  for (const RoughCase& grid : {RoughCase::random({6, 7}, 1), RoughCase::random({4, 3, 4}, 6)}) {
    for (Options chosen : every_pair(options(), true)) {
      chosen.restart = 50;
      chosen.max_iterations = 200'000;
      expect_the_dense_answer(grid, chosen);
    }
  }
  Options in_fp64 = with_pair(options(), Method::cg, PreconditionerKind::amg);
  in_fp64.precision = Precision::full;
  expect_the_dense_answer(RoughCase::random({12, 11}, 3), in_fp64);
}

TEST_P(RoughGrids, SolidsAndSurfacesMoveInsideACapturedStep) {
  for (const PreconditionerKind kind : {PreconditionerKind::multigrid, PreconditionerKind::amg}) {
    RoughCase grid = RoughCase::random({12, 10}, 0);
    const RoughCase first = grid;
    RoughOnDevice arrays(device(), grid);
    Options chosen = with_pair(options(), Method::cg, kind);
    chosen.extrapolation = 2;
    Solver solver(arrays.matrix(), chosen);
    const Vector b = random_vector(grid.size());
    CapturedStep step(solver, b, false);
    int steps = 0;
    for (unsigned seed = 4; steps < 4; seed += 4) {
      grid = RoughCase::random(grid.cells, seed);
      if (grid.periodic != first.periodic) continue;
      ++steps;
      grid.edges = first.edges;
      arrays.upload();
      const RoughCase::Answer expected = grid.solve(b);
      EXPECT_LT(relative_difference(step.solution(), expected.x), 1e-7) << seed;
      EXPECT_EQ(solver.sealed_regions(), expected.sealed_regions);
    }
    if (is_one_graph()) {
      EXPECT_EQ(step.graph_counts().instantiations, 1);
    }
  }
}

TEST_P(RoughGrids, EachSealedRegionIsProjectedAndTheWorstIsNamed) {
  RoughCase grid = RoughCase::closed_box({12, 4});
  for (const Index at : {3, 8}) build_wall(grid, at);
  const RoughOnDevice arrays(device(), grid);
  Solver solver(arrays.matrix(), options());
  // The three rooms balance each other, but only the first balances by itself.
  Vector b(grid.size());
  for (Index cell = 0; cell < grid.size(); ++cell)
    b[cell] = std::array{1, 0, -1, 4, 4, 4, 4, 4, -5, -5, -5, -5}[cell % 12];
  Vector x(b.size());
  const SolveResult result = solver.solve(b, x);
  EXPECT_EQ(name_of(result.status), "converged");
  EXPECT_NEAR(result.projected_out, std::sqrt(180.0 / 182), 1e-12);
  EXPECT_TRUE(mentions(solver.explain(result), {"sealed region", "are 3", "cell (8, 0)"}));
  for (Index cell = 0; cell < grid.size(); ++cell)
    EXPECT_NEAR(x[cell], cell % 12 < 3 ? b[cell] / 144 : 0, 1e-13);

  for (Index cell = 0; cell < grid.size(); ++cell) b[cell] = cell % 12 < 3 ? b[cell] : 0;
  EXPECT_EQ(solver.explain(solver.solve(b, x)), "");
  const SolveResult all_removed = solver.solve(Vector(b.size(), 0.1), x);
  EXPECT_EQ(name_of(all_removed.status), "converged");
  EXPECT_EQ(x, Vector(b.size()));
}

TEST_P(RoughGrids, ABadValueInAStepLeavesXAloneAndTheNextRecovers) {
  RoughCase grid = RoughCase::closed_box({9, 7});
  grid.solid[20] = grid.fixed[40] = grid.fixed_value[40] = 1;
  RoughOnDevice arrays(device(), grid);
  Solver solver(arrays.matrix(), options());
  const Vector b = random_vector(grid.size());
  CapturedStep step(solver, b);
  const Vector good = step.solution();
  const auto expect_refusal = [&](double& place, double value, std::initializer_list<std::string> parts) {
    const double before = std::exchange(place, value);
    arrays.upload();
    step.x().upload(b);
    const SolveResult result = step.run();
    EXPECT_EQ(name_of(result.status), "bad_matrix");
    EXPECT_TRUE(mentions(solver.explain(result), parts));
    EXPECT_EQ(step.x().download(), b);
    EXPECT_TRUE(refuses([&] { Solver(arrays.matrix(), options()); }, parts));
    place = before;
    arrays.upload();
    EXPECT_LT(relative_difference(step.solution(), good), 1e-9);
  };
  expect_refusal(grid.faces[0][3 + 10 * 5], -1, {"face_diffusion along x", "-1", "face (3, 5)"});
  expect_refusal(grid.faces[1][4 + 9 * 7], nan, {"face_diffusion along y", "not a number", "face (4, 7)"});
  expect_refusal(grid.solid[10], nan, {"solid", "cell (1, 1)"});
  expect_refusal(grid.fixed_value[40], nan, {"fixed.value", "cell (4, 4)"});
  expect_refusal(grid.reaction[2], nan, {"reaction", "cell (2, 0)"});
  expect_refusal(grid.wall_b[1][3], 0, {"x_max", "cell (8, 3)", "not both zero"});
  expect_refusal(grid.wall_value[2][5], nan, {"y_min", "cell (5, 0)"});
}

TEST_P(RoughGrids, LevelsThatOutgrowTheirRoomStillGiveTheAnswer) {
  RoughCase grid = RoughCase::closed_box({14, 12, 10});
  grid.wall_a[0] = grid.wall_b[0];
  RoughOnDevice arrays(device(), grid);
  Solver solver(arrays.matrix(), options());
  const Vector b = random_vector(grid.size());
  CapturedStep step(solver, b);
  const auto expect_a_fresh_solvers_answer = [&] {
    arrays.upload();
    Solver fresh(arrays.matrix(), options());
    EXPECT_LT(relative_difference(step.solution(), solution_of(fresh, b)), 1e-7);
  };
  // Split blocks no longer fit; and then, with thin sheets, not even whole ones do.
  for (double& k : grid.faces[2]) k = 100;
  expect_a_fresh_solvers_answer();
  for (Index at = 1; at < 14; ++at) build_wall(grid, at);
  grid.reaction.assign(grid.size(), 1);
  expect_a_fresh_solvers_answer();
}

TEST_P(RoughGrids, MoreRegionsThanThereIsRoomForNeedAnUpdate) {
  RoughCase grid = RoughCase::closed_box({80, 60});
  RoughOnDevice arrays(device(), grid);
  Solver solver(arrays.matrix(), options());
  const Vector b = random_vector(grid.size());
  CapturedStep step(solver, b);
  for (Vector& faces : grid.faces) faces.assign(faces.size(), 0);
  arrays.upload();
  EXPECT_TRUE(mentions(solver.explain(step.run()), {"bad_matrix", "4800 sealed regions", "update"}));
  solver.update(arrays.matrix());
  EXPECT_EQ(solution_of(solver, b), Vector(b.size()));
  EXPECT_EQ(solver.sealed_regions(), 4800);
}

TEST_P(RoughGrids, FacesMayBeFloatsInsideGhostCells) {
  RoughCase grid = RoughCase::closed_box({6, 5});
  GridMatrix a{grid.cells};
  a.boundary.fill(Boundary::neumann());
  std::array<Floats, 2> padded;
  for (int axis = 0; axis < 2; ++axis) {
    grid.faces.at(axis) = widened(narrowed(positive_vector(std::ssize(grid.faces.at(axis)), axis)));
    padded.at(axis) = narrowed(in_ghosts(grid.faces.at(axis), 7 - axis, nan));
    a.face_diffusion.emplace_back(inside_ghosts(padded.at(axis).data(), {7 - axis, 5 + axis}));
  }
  Solver solver(a, options());
  const Vector b = random_vector(grid.size());
  EXPECT_LT(relative_difference(solution_of(solver, b), grid.solve(b).x), 1e-9);
}

TEST_P(RoughGrids, ThePreconditionerIgnoresSolidsAndIsScaledRight) {
  RoughCase grid = RoughCase::closed_box({16, 12});
  for (double& edge : grid.edges[0]) edge *= edge + 1;
  for (Index cell = 50; cell < 55; ++cell) grid.solid[cell] = 1;
  grid.reaction.assign(grid.size(), 1000);
  const RoughOnDevice arrays(device(), grid);
  const Vector r = with_nan_in_gaps(grid, scaled(random_vector(grid.size()), 1e-60));
  for (const PreconditionerKind kind : {PreconditionerKind::multigrid, PreconditionerKind::amg}) {
    Solver solver(arrays.matrix(), with_pair(options(), Method::cg, kind));
    EXPECT_LT(relative_difference(preconditioned(solver, r), grid.solve(r).x), 0.3);
  }
}

TEST_P(RoughGrids, EqualCellsCountAsRoughOnlyWithManyThinLayers) {
  constexpr Index n = 96;
  const auto is_judged_rough = [&](const auto& is_gas) {
    Vector diffusion(std::size_t{n} * n);
    for (Index cell = 0; cell < n * n; ++cell) diffusion[cell] = is_gas(cell % n, cell / n) ? 1000 : 1;
    const Solver solver(GridMatrix{.cells = {n, n}, .diffusion = diffusion}, options());
    return solver.choice().find("rough") != std::string::npos;
  };
  EXPECT_TRUE(is_judged_rough([](Index i, Index j) { return i % 8 < 3 && j % 8 < 3; }));
  EXPECT_TRUE(is_judged_rough([](Index, Index j) { return j == 41; }));
  EXPECT_FALSE(is_judged_rough([](Index i, Index j) { return std::hypot(i - 48, j - 48) < 24; }));
  EXPECT_FALSE(is_judged_rough([](Index i, Index) { return i < 40; }));
}

TEST_P(RoughGrids, BadDescriptionsAreRefusedByName) {
  Solver solver(GridMatrix{.cells = {3, 2}, .face_diffusion = {1, 2}}, options());
  const Vector b = random_vector(6);
  const Vector before = solution_of(solver, b);
  const auto refused = [&](GridMatrix a, std::initializer_list<std::string> parts) {
    a.cells = {3, 2};
    return refuses([&] { solver.update(a); }, parts);
  };
  const Vector six(6, 1);
  EXPECT_TRUE(refused({.edges = {Vector{0, 1, 1, 2}}}, {"edges along x", "rise", "edge 2"}));
  EXPECT_TRUE(refused({.edges = {Vector{}, Vector{0, 1}}}, {"edges along y", "2 values", "3 edges"}));
  EXPECT_TRUE(refused({.edges = {Vector{}, Vector{}, Vector{0, 1}}}, {"edges along z", "2D"}));
  EXPECT_TRUE(
      refused({.lower = {-1, 0, 0}, .coordinates = Coordinates::cylindrical}, {"coordinates", "radius", "-1"}));
  EXPECT_TRUE(refused({.face_diffusion = {six, 1}}, {"face_diffusion along x", "6 values", "8"}));
  EXPECT_TRUE(refused({.face_diffusion = {1}}, {"face_diffusion", "each axis"}));
  EXPECT_TRUE(refused({.face_diffusion = {1, -2}}, {"face_diffusion along y", "-2", "face (0, 0)"}));
  EXPECT_TRUE(refused({.diffusion = 2, .face_diffusion = {1, 1}}, {"only one"}));
  EXPECT_TRUE(refused({.solid = six}, {"solid", "no cell"}));
  EXPECT_TRUE(refused({.fixed = {1, 0}}, {"fixed.where", "no cell"}));
  EXPECT_EQ(solution_of(solver, b), before);
}

TEST_P(RoughGrids, CStatesThemToo) {
  RoughCase grid = RoughCase::closed_box({4, 3});
  grid.is_cylindrical = true;
  grid.edges[0] = {0, 0.5, 0.7, 0.8, 1};
  grid.faces[0] = widened(narrowed(positive_vector(15, 1)));
  grid.faces[1].assign(16, 2);
  grid.solid[1] = grid.solid[4] = grid.fixed[11] = 1;
  grid.fixed_value.assign(12, 3);
  grid.wall_a[1] = {1, 0, 0};
  const Floats faces = narrowed(grid.faces[0]);

  graphsolve_grid a = graphsolve_unit_grid(4, 3, 0);
  for (graphsolve_boundary& wall : a.boundary) wall = {0, 1, {}, 0};
  graphsolve_rough rough{};
  rough.edges[0] = grid.edges[0].data();
  rough.coordinates = GRAPHSOLVE_CYLINDRICAL;
  rough.has_face_diffusion = 1;
  rough.face_diffusion[0] = {0, faces.data(), GRAPHSOLVE_FLOAT32, {}};
  rough.face_diffusion[1].constant = 2;
  rough.solid.values = grid.solid.data();
  rough.fixed_where.values = grid.fixed.data();
  rough.fixed_value.constant = 3;
  rough.boundary_a[1].values = grid.wall_a[1].data();
  graphsolve_options* chosen = nullptr;
  graphsolve_options_parse(&chosen, GetParam().gpu ? "execution: {device: gpu}" : "execution: {device: cpu}");
  graphsolve_solver* solver = nullptr;
  EXPECT_EQ(graphsolve_create_rough_grid(&solver, &a, nullptr, &rough, chosen, nullptr), GRAPHSOLVE_OK);
  const Vector b = random_vector(12);
  Vector x(12);
  std::int64_t regions = -1;
  EXPECT_EQ(graphsolve_solve(solver, b.data(), x.data(), nullptr, nullptr), GRAPHSOLVE_OK);
  EXPECT_LT(relative_difference(x, grid.solve(b).x), 1e-6);
  EXPECT_EQ(graphsolve_sealed_regions(solver, nullptr, &regions), GRAPHSOLVE_OK);
  EXPECT_EQ(regions, 1);
  rough.has_face_diffusion = 0;
  EXPECT_EQ(graphsolve_update_rough_grid(solver, &a, nullptr, &rough, nullptr), GRAPHSOLVE_INPUT_ERROR);
  EXPECT_TRUE(mentions(graphsolve_last_error(), {"has_face_diffusion"}));
  graphsolve_destroy(solver);
  graphsolve_options_destroy(chosen);
}

}  // namespace
}  // namespace graphsolve::testing
