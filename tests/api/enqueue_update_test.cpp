#if GRAPHSOLVE_CUDA
#include "graphs/cuda/handles.hpp"
#endif

#include <algorithm>
#include <utility>

#include "tests/api/callers.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/pairs.hpp"

namespace graphsolve::testing {
namespace {

using Kind = PreconditionerKind;

/// Keeps the address, which a GridMatrix holds.
void overwrite(Vector& values, const Vector& next) { std::ranges::copy(next, values.begin()); }

class EnqueueUpdate : public EmbeddingTest {
 protected:
  /// Gives the grid's `arrays` new values twice, for one capture, and once more outside any.
  static void expect_to_follow(const GridMatrix& grid, const std::vector<Vector*>& arrays,
                               Memory memory = Memory::device) {
    GridOnDevice there(device(), grid, memory);
    Solver solver(there.matrix(), options());
    const Vector b = random_vector(solver.rows());
    unsigned seed = 100;
    const auto change_by = [&](double size) {
      for (Vector* values : arrays) overwrite(*values, positive_vector(std::ssize(*values), ++seed, size));
      there.upload();
      const AssembledGrid expected(grid);
      return solve_dense(to_dense(expected.a), expected.whole(b));
    };
    CapturedStep step(solver, b);
    for (const double size : {3.0, 0.2}) {
      const Vector expected = change_by(size);
      EXPECT_LE(relative_difference(step.solution(), expected), 1e-7);
    }
    const Vector expected = change_by(1);
    solver.enqueue_update();
    EXPECT_LE(relative_difference(solution_of(solver, b), expected), 1e-7);
  }

  /// y = x, which needs no kernel.
  static VectorFunction identity(Count size) {
    return [size, on_gpu = GetParam().gpu](const double* x, double* y, [[maybe_unused]] StreamHandle stream) {
      if (!on_gpu) std::copy_n(x, size, y);
#if GRAPHSOLVE_CUDA
      if (on_gpu) GS_CUDA(cudaMemcpyAsync(y, x, size * sizeof(double), cudaMemcpyDeviceToDevice, stream));
#endif
    };
  }
};
GS_ON_EVERY_EXECUTOR(EnqueueUpdate);

TEST_P(EnqueueUpdate, FollowsTheDiffusionInOneToThreeDimensions) {
  for (const std::vector<Count>& cells : {std::vector<Count>{60}, {10, 6}, {5, 4, 3}}) {
    Vector k(60, 1);
    for (const Memory memory : {Memory::device, Memory::managed})
      expect_to_follow({.cells = cells, .upper = {1, 2, 0.5}, .diffusion = k}, {&k}, memory);
  }
}

TEST_P(EnqueueUpdate, FollowsTheDiffusionOfEachAxisAndTheReaction) {
  Vector kx(120, 1);
  Vector kz(120, 2);
  Vector reaction(120, 5);
  expect_to_follow({.cells = {6, 5, 4}, .diffusion_by_axis = {kx, 0.5, kz}, .reaction = reaction},
                   {&kx, &kz, &reaction});
  expect_to_follow({.cells = {12, 10}, .reaction = reaction}, {&reaction});
}

TEST_P(EnqueueUpdate, FollowsWallValuesThatWereZeroAtFirst) {
  Vector left(20);
  Vector right(20);
  Vector top(24);
  GridMatrix grid{.cells = {6, 5, 4}, .diffusion = 2};
  grid.boundary = {Boundary::dirichlet(left),    Boundary::neumann(right), Boundary::neumann(1),
                   Boundary::robin(3, 0.5, top), Boundary::periodic(),     Boundary::periodic()};
  expect_to_follow(grid, {&left, &right, &top});
}

TEST_P(EnqueueUpdate, WeighsConstantWallValuesWithTheNewDiffusion) {
  Vector k(108, 1);
  GridMatrix grid{.cells = {12, 9}, .diffusion = k};
  grid.boundary = {Boundary::dirichlet(2), Boundary::robin(4, 1, -3), Boundary::periodic(),
                   Boundary::periodic()};
  expect_to_follow(grid, {&k});
}

TEST_P(EnqueueUpdate, KeepsTheConstantsThatItWasGiven) {
  GridMatrix grid{.cells = {12, 9}, .diffusion = 2, .reaction = 3};
  Solver solver(grid, options());
  const AssembledGrid expected(grid);
  grid.diffusion = grid.reaction = 50;
  const Vector b = random_vector(108);
  EXPECT_LE(expected.residual(b, CapturedStep(solver, b).solution()), small_residual);
}

TEST_P(EnqueueUpdate, ReadsDoublesAndFloatsInsideGhostCells) {
  Array k(device(), in_ghosts(Vector(108, 1), 12, NAN));
  FloatArray reaction(device(), narrowed(in_ghosts(Vector(108, 1), 12, NAN)));
  FloatArray wall(device(), Floats(9));
  Solver solver(GridMatrix{.cells = {12, 9},
                           .diffusion = inside_ghosts(k.data(), {12, 9}),
                           .reaction = inside_ghosts(reaction.data(), {12, 9}),
                           .boundary = {Boundary::dirichlet(wall)}},
                options());
  const Vector b = random_vector(108);
  CapturedStep step(solver, b);
  const Vector new_k = positive_vector(108, 2, 4);
  const Vector new_reaction = widened(narrowed(positive_vector(108, 3, 90)));
  const Vector new_wall = widened(narrowed(random_vector(9, 4)));
  k.upload(in_ghosts(new_k, 12, NAN));
  reaction.upload(narrowed(in_ghosts(new_reaction, 12, NAN)));
  wall.upload(narrowed(new_wall));
  const AssembledGrid expected({.cells = {12, 9},
                                .diffusion = new_k,
                                .reaction = new_reaction,
                                .boundary = {Boundary::dirichlet(new_wall)}});
  EXPECT_LE(expected.residual(b, step.solution()), small_residual);
}

TEST_P(EnqueueUpdate, ReadsTheArraysOfTheLastUpdate) {
  const SparseMatrix a = random_lattice(8, 1);
  const Vector b = random_vector(64);
  Solver solver(GridMatrix{{8, 8}}, options());
  Array k(device(), Vector(64, 1));
  solver.update(GridMatrix{.cells = {8, 8}, .diffusion = k});
  k.upload(Vector(64, 3));
  EXPECT_LE(AssembledGrid({.cells = {8, 8}, .diffusion = 3}).residual(b, CapturedStep(solver, b).solution()),
            small_residual);

  Array first(device(), a.values);
  Array second(device(), a.values);
  solver.update(arrays_of(a, first));
  solver.update_values(second);
  first.upload(Vector(a.values.size(), NAN));
  const SparseMatrix next = random_lattice(8, 2);
  second.upload(next.values);
  EXPECT_LE(relative_residual(next, b, CapturedStep(solver, b).solution()), small_residual);
}

TEST_P(EnqueueUpdate, ServesEveryMethodAndPreconditionerOnAGrid) {
  const Vector k = positive_vector(168, 2, 1000);
  const Vector reaction = positive_vector(168, 3, 2e5);
  const AssembledGrid expected({.cells = {14, 12}, .diffusion = k, .reaction = reaction});
  const Vector b = random_vector(168);
  for (const Options& pair : every_pair(options(), true)) {
    Array k_there(device(), positive_vector(168, 4));
    Array reaction_there(device(), Vector(168, 1));
    const GridMatrix grid{.cells = {14, 12}, .diffusion = k_there, .reaction = reaction_there};
    Solver solver(grid, pair);
    SCOPED_TRACE(solver.choice());
    CapturedStep step(solver, b);
    k_there.upload(k);
    reaction_there.upload(reaction);
    EXPECT_LE(expected.residual(b, step.solution()), small_residual);
    Solver fresh(grid, pair);
    solution_of(fresh, b);
    EXPECT_LE(solver.result().iterations, fresh.result().iterations * 3 / 2 + 2);
  }
}

TEST_P(EnqueueUpdate, ServesEveryMethodAndPreconditionerOnAMatrix) {
  const SparseMatrix first = random_lattice(13, 1);
  SparseMatrix next = random_lattice(13, 2, 1000);
  for (Index row = 0; row < next.rows; ++row) next.values[diagonal_entry(next, row)] += 500;
  const Vector b = random_vector(first.rows);
  for (const Options& pair : every_pair(options(), false)) {
    Array values(device(), first.values);
    Solver solver(arrays_of(first, values), pair);
    SCOPED_TRACE(solver.choice());
    CapturedStep step(solver, b);
    values.upload(next.values);
    EXPECT_LE(relative_residual(next, b, step.solution()), small_residual);
    Solver waiting(arrays_of(first, first.values), pair);
    waiting.update_values(next.values);
    solution_of(waiting, b);
    EXPECT_LE(solver.result().iterations, waiting.result().iterations + 1);
  }
}

// A Krylov method converges with an old preconditioner too, so these look at the preconditioner itself.
TEST_P(EnqueueUpdate, GivesAGridThePreconditionerOfANewSolver) {
  const Vector r = random_vector(1280);
  for (const Kind kind : {Kind::jacobi, Kind::chebyshev, Kind::ilu0, Kind::multigrid}) {
    Array k(device(), positive_vector(1280, 2));
    const GridMatrix grid{.cells = {40, 32}, .upper = {5, 4}, .diffusion = k};
    Solver solver(grid, with_pair(options(), Method::cg, kind));
    k.upload(positive_vector(1280, 3, 7));
    solver.enqueue_update();
    Solver fresh(grid, solver.options());
    EXPECT_LE(relative_difference(preconditioned(solver, r), preconditioned(fresh, r)), 1e-5)
        << solver.choice();
  }
}

TEST_P(EnqueueUpdate, GivesAMatrixThePreconditionerOfUpdateValues) {
  const SparseMatrix first = random_lattice(36, 1);
  const SparseMatrix next = random_lattice(36, 2, 7);
  const Vector r = random_vector(first.rows);
  for (const Kind kind : {Kind::jacobi, Kind::chebyshev, Kind::ilu0, Kind::amg}) {
    Array values(device(), first.values);
    Solver solver(arrays_of(first, values), with_pair(options(), Method::cg, kind));
    const Vector before = preconditioned(solver, r);
    values.upload(next.values);
    solver.enqueue_update();
    Solver waiting(arrays_of(first, first.values), solver.options());
    waiting.update_values(next.values);
    const Vector after = preconditioned(solver, r);
    EXPECT_LE(relative_difference(after, preconditioned(waiting, r)), 1e-5) << solver.choice();
    EXPECT_GT(relative_difference(before, after), 2) << solver.choice();
  }
}

TEST_P(EnqueueUpdate, FollowsAFlowThatIsNotSymmetric) {
  const SparseMatrix first = swirl(20, 1);
  const SparseMatrix next = swirl(20, 6);
  const Vector b = random_vector(first.rows);
  for (const Options& pair : {options(), with_pair(options(), Method::gmres, Kind::ilu0)}) {
    Array values(device(), first.values);
    Solver solver(arrays_of(first, values), pair);
    const std::string choice = solver.choice();
    CapturedStep step(solver, b);
    values.upload(next.values);
    EXPECT_LE(relative_residual(next, b, step.solution()), small_residual) << choice;
    EXPECT_EQ(solver.choice(), choice);
  }
}

TEST_P(EnqueueUpdate, ReadsFloatsInOneBasedUnsortedRowsWithDuplicates) {
  // Every row is backwards, and every entry comes in two halves.
  const auto doubled_rows = [](const SparseMatrix& a, const auto& entry_at) {
    std::vector<decltype(entry_at(0))> list;
    for (Count row = 0; row < a.rows; ++row) {
      for (Index n = 2 * a.offsets[row + 1]; n > 2 * a.offsets[row]; --n) list.push_back(entry_at((n - 1) / 2));
    }
    return list;
  };
  const auto halves_of = [&](const SparseMatrix& a) {
    return doubled_rows(a, [&](Count n) { return static_cast<float>(a.values[n] / 2); });
  };
  const SparseMatrix first = random_lattice(16, 1);
  SparseMatrix next = random_lattice(16, 2, 30);
  next.values = widened(narrowed(next.values));
  std::vector<Count> offsets(first.offsets.begin(), first.offsets.end());
  for (Count& offset : offsets) offset = 2 * offset + 1;
  const std::vector<Count> columns = doubled_rows(first, [&](Count n) { return Count{first.columns[n]} + 1; });
  const Vector b = random_vector(first.rows);
  for (const Kind kind : {Kind::amg, Kind::ilu0}) {
    FloatArray values(device(), halves_of(first));
    Solver solver(CsrArrays{first.rows, offsets, columns, values, 1}, with_pair(options(), Method::cg, kind));
    CapturedStep step(solver, b);
    values.upload(halves_of(next));
    EXPECT_LE(relative_residual(next, b, step.solution()), small_residual) << solver.choice();
  }
}

TEST_P(EnqueueUpdate, ReachesTheReorderedCopyOfAScatteredMatrix) {
  // It is just large enough to be reordered.
  SparseMatrix a = shuffled_matrix(laplacian(2, 320));
  Array values(device(), a.values);
  Options loose = with_pair(options(), Method::cg, Kind::amg);
  loose.rtol = 1e-6;
  // It starts from host values, which a GPU could not read again.
  Solver solver(arrays_of(a, a.values), loose);
  solver.update_values(values);
  const Vector b = random_vector(a.rows);
  CapturedStep step(solver, b);
  for (double& value : a.values) value *= value > 0 ? 3e9 : 2e9;
  values.upload(a.values);
  EXPECT_LE(relative_residual(a, b, step.solution()), 1e-6);
  // The old hierarchy would need far more, since the diagonal now dominates.
  EXPECT_LE(solver.result().iterations, 12);

  a.values[diagonal_entry(a, 777)] = 0;
  values.upload(a.values);
  const SolveResult result = step.run();
  EXPECT_EQ(name_of(result.status), "bad_matrix");
  EXPECT_TRUE(mentions(solver.explain(result), {"row 778"}));
}

TEST_P(EnqueueUpdate, ReadsTheDiagonalOfACustomOperator) {
  Array diagonal(device(), Vector(8, 1));
  Solver solver(CustomOperator{8, identity(8), diagonal}, options());
  const Vector b(8, 8);
  CapturedStep step(solver, b);
  diagonal.upload({1, 2, 4, 8, 1, 2, 4, 8});
  EXPECT_LE(max_difference(step.solution(), b), 1e-9);
  EXPECT_EQ(preconditioned(solver, b), (Vector{8, 4, 2, 1, 8, 4, 2, 1}));

  diagonal.upload({1, 1, 1, 1, 1, 1, 0, 1});
  const SolveResult result = step.run();
  EXPECT_EQ(name_of(result.status), "bad_matrix");
  EXPECT_TRUE(mentions(solver.explain(result), {"diagonal", "row 7"}));

  for (const double bad : Vector{NAN, INFINITY}) {
    diagonal.upload({1, 1, 1, bad, 1, 1, 1, 1});
    const SolveResult refused = step.run();
    EXPECT_EQ(name_of(refused.status), "bad_matrix");
    EXPECT_TRUE(mentions(solver.explain(refused), {"diagonal", "cell (3)", "finite"}));
  }
}

TEST_P(EnqueueUpdate, CoefficientsMayDriftOverManyPowersOfTenInOneCapture) {
  const Vector k = positive_vector(576, 2);
  const SparseMatrix grid = AssembledGrid({.cells = {24, 24}, .diffusion = k}).a;
  const Vector b = random_vector(576);
  const auto expect_steady = [&](Solver solver, Array& array) {
    const Vector at_first = array.download();
    CapturedStep step(solver, b);
    const Count iterations = step.run().iterations;
    for (const double factor : {1e-7, 1e-30, 1e-60, 1e60, 1e25, 1.0}) {
      SCOPED_TRACE(::testing::Message() << solver.choice() << " at " << factor);
      array.upload(scaled(at_first, factor));
      EXPECT_LE(relative_residual(grid, b, scaled(step.solution(), factor)), small_residual);
      EXPECT_LE(std::abs(solver.result().iterations - iterations), 1 + iterations / 20);
    }
  };
  Array diffusion(device(), k);
  Array values(device(), grid.values);
  const GridMatrix on_a_grid{.cells = {24, 24}, .diffusion = diffusion};
  expect_steady(Solver(on_a_grid, with_pair(options(), Method::multigrid, Kind::none)), diffusion);
  for (const Kind kind : {Kind::multigrid, Kind::amg})
    expect_steady(Solver(on_a_grid, with_pair(options(), Method::cg, kind)), diffusion);
  for (const Kind kind : {Kind::amg, Kind::ilu0, Kind::chebyshev})
    expect_steady(Solver(arrays_of(grid, values), with_pair(options(), Method::cg, kind)), values);
}

/// b has a mean, so the answer shows whether a constant was taken out of it.
void expect_null_space(bool is_singular, const SparseMatrix& a, Solver& solver, CapturedStep& step) {
  const Vector b = step.b().download();
  const Vector x = step.solution();
  EXPECT_LE(relative_residual(a, is_singular ? without_mean(b) : b, x), small_residual);
  EXPECT_EQ(solver.result().projected_out > 0, is_singular);
  EXPECT_EQ(relative_difference(without_mean(x), x) < 1e-10, is_singular);
  EXPECT_LE(solver.result().iterations, 40);
}

TEST_P(EnqueueUpdate, ANullSpaceComesAndGoesWithTheReaction) {
  for (const double at_first : {0, 50}) {
    Vector reaction(400, at_first);
    GridMatrix grid{.cells = {20, 20}, .reaction = reaction};
    grid.boundary.fill(Boundary::neumann());
    GridOnDevice there(device(), grid);
    Solver solver(there.matrix(), options());
    CapturedStep step(solver, positive_vector(400, 1));
    for (const double size : {50, 0, 20, 0}) {
      SCOPED_TRACE(::testing::Message() << at_first << " and now " << size);
      overwrite(reaction, positive_vector(400, 2, size));
      there.upload();
      expect_null_space(size == 0, AssembledGrid(grid).a, solver, step);
    }
  }
}

TEST_P(EnqueueUpdate, ANullSpaceComesAndGoesWithTheRowSums) {
  for (const double at_first : {0, 1}) {
    const SparseMatrix first = random_lattice(20, 1, 1, at_first);
    Array values(device(), first.values);
    Solver solver(arrays_of(first, values), options());
    CapturedStep step(solver, positive_vector(400, 1));
    for (const double wall : {1, 0, 2, 0}) {
      SCOPED_TRACE(::testing::Message() << at_first << " and now " << wall);
      const SparseMatrix next = random_lattice(20, 1, 1, wall);
      values.upload(next.values);
      expect_null_space(wall == 0, next, solver, step);
    }
  }
}

TEST_P(EnqueueUpdate, NeedsNoMemoryAndNoNewGraphAndLeavesOtherCapturesValid) {
  const StrictReplay strict;
  const Vector source = random_vector(400);
  const auto expect_no_cost = [&](Solver solver, Array& array) {
    SCOPED_TRACE(solver.choice());
    const Array b(device(), source);
    Array x(device(), 400);
    Replay solve_alone(device());
    solve_alone.record([&](StreamHandle stream) { solver.enqueue(b, x, stream); });
    CapturedStep step(solver, source);
    ASSERT_TRUE(is_success(solver.solve(b, x).status));
    Vector expected = x.download();
    const std::size_t bytes = solver.memory_bytes();
    const GraphCounts before = solver.graph_counts();
    for (int round = 0; round < 3; ++round) {
      array.upload(scaled(array.download(), 3));
      expected = scaled(expected, 1.0 / 3);
      EXPECT_LE(relative_difference(step.solution(), expected), 1e-8);
    }
    EXPECT_EQ(solver.graph_counts().captures, before.captures);
    EXPECT_EQ(solver.graph_counts().instantiations, before.instantiations);
    EXPECT_EQ(solver.graph_counts().updates, before.updates);
    EXPECT_EQ(step.graph_counts().instantiations, GetParam().gpu ? 1 : 0);
    EXPECT_EQ(step.graph_counts().updates, 0);

    array.upload(scaled(array.download(), 2));
    const Count waits = solver.graph_counts().host_syncs;
    solver.enqueue_update();
    EXPECT_EQ(solver.graph_counts().host_syncs, waits);
    solve_alone.launch();
    EXPECT_EQ(name_of(solver.result().status), "converged");
    EXPECT_LE(relative_difference(x.download(), scaled(expected, 0.5)), 1e-8);
    EXPECT_EQ(solver.memory_bytes(), bytes);
  };
  Array k(device(), positive_vector(400, 2));
  const SparseMatrix a = random_lattice(20, 3);
  Array values(device(), a.values);
  for (const Kind kind : {Kind::multigrid, Kind::amg})
    expect_no_cost(
        Solver(GridMatrix{.cells = {20, 20}, .diffusion = k}, with_pair(options(), Method::cg, kind)), k);
  for (const Kind kind : {Kind::amg, Kind::ilu0})
    expect_no_cost(Solver(arrays_of(a, values), with_pair(options(), Method::cg, kind)), values);
}

TEST_P(EnqueueUpdate, DoesNothingInAStaleGraph) {
  const StrictReplay strict;
  Array k(device(), Vector(64, 1));
  const GridMatrix grid{.cells = {8, 8}, .diffusion = k};
  Solver solver(grid, options());
  const Vector b = random_vector(64);
  CapturedStep step(solver, b);
  solver.update(grid);
  k.upload(Vector(64, -1));
  step.x().upload(b);
  EXPECT_EQ(name_of(step.run().status), "stale_graph");
  EXPECT_EQ(step.x().download(), b);
  EXPECT_LE(AssembledGrid({{8, 8}}).residual(b, solution_of(solver, b)), small_residual);
}

TEST_P(EnqueueUpdate, TakesPageableArraysOnlyOnTheCpu) {
  const Vector b = random_vector(64);
  const auto expect_by_device = [&](Solver solver, Vector& array) {
    const Vector before = solution_of(solver, b);
    overwrite(array, scaled(array, 2));
    if (GetParam().gpu) {
      EXPECT_TRUE(refuses([&] { solver.enqueue_update(); }, {"pageable"}));
    } else {
      solver.enqueue_update();
    }
    EXPECT_LE(relative_difference(solution_of(solver, b), scaled(before, GetParam().gpu ? 1 : 0.5)), 1e-8);
  };
  Vector k(64, 1);
  expect_by_device(Solver(GridMatrix{.cells = {8, 8}, .diffusion = k}, options()), k);
  SparseMatrix a = random_lattice(8, 1);
  expect_by_device(Solver(arrays_of(a, a.values), options()), a.values);
}

}  // namespace
}  // namespace graphsolve::testing
