#include <dlfcn.h>
#include <fmt/ranges.h>

#include <numeric>

#include "graphs/core/test_hooks.hpp"
#include "tests/api/callers.hpp"
#include "tests/graphs/scoped_variable.hpp"
#include "tests/ranks/parts.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/pairs.hpp"

namespace graphsolve::testing {
namespace {

Count count_of(const Cells& cells) {
  return std::reduce(cells.begin(), cells.end(), Count{1}, std::multiplies());
}

/// The seed's digits choose each axis's walls.
GridMatrix box_with_walls(const Cells& cells, unsigned seed) {
  const std::array kinds{Boundary::periodic(), Boundary::dirichlet(1.0), Boundary::neumann(),
                         Boundary::robin(1.0, 0.5, 2.0)};
  GridMatrix a{cells};
  for (std::size_t axis = 0; axis < cells.size(); ++axis, seed /= 4)
    a.boundary.at(2 * axis) = a.boundary.at(2 * axis + 1) = kinds.at(seed % 4);
  return a;
}

/// Drops of a thousand times the diffusion.
Vector drops(const Cells& cells, unsigned seed) {
  Vector k(count_of(cells), 1);
  const Vector centres = random_vector(90, seed);
  for (Count cell = 0; cell < std::ssize(k); ++cell) {
    for (std::size_t drop = 0; drop < centres.size(); drop += 3) {
      double square = 0;
      for (Count axis = 0, rest = cell; axis < std::ssize(cells); rest /= cells[axis++])
        square += std::pow((static_cast<double>(rest % cells[axis]) + 0.5) / static_cast<double>(cells[axis]) -
                               0.5 - centres[drop + axis],
                           2);
      if (square < 0.008) k[cell] = 1000;
    }
  }
  return k;
}

class SharedGrids : public RanksTest {
 protected:
  static Options reproducible(Precision precision = Precision::mixed) {
    Options chosen = options();
    chosen.reproducible = true;
    chosen.precision = precision;
    return chosen;
  }

  static void expect_the_bits_of_one(const GridMatrix& a, int ranks, unsigned seed, const Options& chosen) {
    SCOPED_TRACE(fmt::format("{} on {} ranks, seed {}", a.cells, ranks, seed));
    const Vector b = random_vector(count_of(a.cells));
    const SharedAnswer alone = solve_alone(a, b, chosen);
    const SharedAnswer shared = solve_in_boxes(a, random_boxes(a.cells, ranks, seed), b, chosen);
    EXPECT_TRUE(is_success(shared.result.status)) << shared.explanation;
    EXPECT_EQ(shared.result.iterations, alone.result.iterations);
    EXPECT_EQ(max_difference(shared.x, alone.x), 0);
    EXPECT_EQ(shared.sealed_regions, alone.sealed_regions);
    EXPECT_EQ(shared.explanation, alone.explanation);
  }
};
GS_ON_RANKS(SharedGrids);

TEST_P(SharedGrids, ConstantCoefficientsGiveTheBitsOfOneRank) {
  const std::vector<Cells> shapes{{101}, {48, 40}, {37, 51}, {24, 16, 20}, {19, 14, 23}, {70, 1, 9}, {2, 3}};
  for (unsigned seed = 0; seed < 28; ++seed) {
    const Options chosen = reproducible(seed % 5 == 4 ? Precision::full : Precision::mixed);
    expect_the_bits_of_one(box_with_walls(shapes[seed % 7], seed < 7 ? 0 : seed * 11),
                           1 + static_cast<int>(seed % 6), seed, chosen);
  }
}

TEST_P(SharedGrids, SoDoStoredCoefficients) {
  const std::vector<Cells> shapes{{93}, {48, 40}, {37, 51}, {24, 16, 20}, {19, 14, 23}};
  for (unsigned seed = 0; seed < 15; ++seed) {
    GridMatrix a = box_with_walls(shapes[seed % 5], seed < 5 ? 0 : seed * 7);
    const Vector k = positive_vector(count_of(a.cells), seed);
    a.diffusion = k;
    if (seed % 3 == 2) a.reaction = k;
    expect_the_bits_of_one(a, 2 + static_cast<int>(seed % 4), seed,
                           reproducible(seed % 4 == 3 ? Precision::full : Precision::mixed));
  }
}

TEST_P(SharedGrids, SoDoDropsUnderSplitMultigrid) {
  const std::vector<Cells> shapes{{96, 80}, {75, 101}, {32, 24, 28}, {27, 21, 33}};
  for (unsigned seed = 0; seed < 8; ++seed) {
    GridMatrix a = box_with_walls(shapes[seed % 4], seed < 4 ? 0 : seed * 5);
    const Vector k = drops(a.cells, seed);
    a.diffusion = k;
    Options chosen = reproducible(seed == 6 ? Precision::full : Precision::mixed);
    chosen.rtol = 1e-7;
    expect_the_bits_of_one(a, 2 + static_cast<int>(seed % 4), seed, chosen);
  }
}

TEST_P(SharedGrids, SoDoRandomRoughOnes) {
  const std::vector<Cells> shapes{{57}, {33, 28}, {2, 29}, {13, 12, 14}, {17, 1, 19}, {1}};
  for (unsigned seed = 0; seed < 18; ++seed) {
    const RoughCase grid = RoughCase::random(shapes[seed % 6], seed);
    const RoughOnDevice arrays(device(), grid);
    expect_the_bits_of_one(arrays.matrix(), 2 + static_cast<int>(seed % 5), seed, reproducible());
  }
}

TEST_P(SharedGrids, EveryMethodAgreesWithADenseSolve) {
  for (const unsigned seed : {1, 6}) {
    const RoughCase grid = RoughCase::random(seed == 1 ? Cells{6, 7} : Cells{4, 3, 4}, seed);
    const RoughOnDevice arrays(device(), grid);
    const Vector b = random_vector(grid.size());
    const RoughCase::Answer expected = grid.solve(b);
    for (Options chosen : every_pair(options(), true)) {
      SCOPED_TRACE(
          fmt::format("{} with {}", static_cast<int>(chosen.method), static_cast<int>(chosen.preconditioner)));
      if (chosen.method == Method::jacobi) chosen.rtol = 1e-3;
      chosen.restart = 50;
      const SharedAnswer shared = solve_in_boxes(arrays.matrix(), random_boxes(grid.cells, 3, seed), b, chosen);
      EXPECT_TRUE(is_success(shared.result.status)) << shared.explanation;
      EXPECT_LT(relative_difference(shared.x, expected.x), std::max(1e-7, 100 * chosen.rtol));
      EXPECT_EQ(shared.sealed_regions, expected.sealed_regions);
    }
  }
}

TEST_P(SharedGrids, OtherMethodsAreReproducibleToo) {
  Options chosen = reproducible();
  chosen.rtol = 1e-4;
  for (const auto& [method, kind] : {std::pair(Method::gmres, PreconditionerKind::multigrid),
                                     {Method::bicgstab, PreconditionerKind::jacobi},
                                     {Method::cg, PreconditionerKind::chebyshev}})
    expect_the_bits_of_one(box_with_walls({21, 18}, 4), 3, 2, with_pair(chosen, method, kind));
}

TEST_P(SharedGrids, MultigridTakesNoMoreIterationsThanOnOneRank) {
  const Options chosen = with_pair(options(), Method::cg, PreconditionerKind::multigrid);
  for (const Cells& cells : {Cells{32, 32, 32}, Cells{128, 96}}) {
    for (const bool has_drops : {false, true}) {
      GridMatrix a = box_with_walls(cells, 4);
      const Vector k = drops(cells, 1);
      if (has_drops) a.diffusion = k;
      const Vector b = random_vector(count_of(cells));
      const Count alone = solve_alone(a, b, chosen).result.iterations;
      for (const int ranks : {1, 5}) {
        const SharedAnswer shared = solve_in_boxes(a, random_boxes(cells, ranks, 3), b, chosen);
        EXPECT_LE(shared.result.iterations, alone + 2);
        EXPECT_LT(AssembledGrid(a).residual(b, shared.x), 1e-9);
      }
    }
  }
}

TEST_P(SharedGrids, ARegionThatWindsThroughAllRanksIsOne) {
  // Walls from alternate sides make one long corridor, and a last one cuts off a room.
  RoughCase grid = RoughCase::closed_box({12, 12});
  for (Index cell = 0; cell < grid.size(); ++cell) {
    const Index x = grid.coordinate(cell, 0);
    const bool is_door = x < 10 && grid.coordinate(cell, 1) == (x % 2 == 0 ? 0 : 11);
    if (x > 0 && x < 11 && !is_door) grid.faces[0][grid.face_of(cell, 0, false)] = 0;
  }
  const RoughOnDevice arrays(device(), grid);
  const Vector b = random_vector(grid.size());
  const std::vector<Box> boxes{{{0, 0}, {12, 3}}, {{0, 3}, {12, 5}}, {{0, 8}, {12, 4}}};
  const SharedAnswer shared = solve_in_boxes(arrays.matrix(), boxes, b, options());
  EXPECT_EQ(shared.sealed_regions, 2);
  EXPECT_LT(relative_difference(shared.x, grid.solve(b).x), 1e-7);
}

TEST_P(SharedGrids, HundredsOfRegionsMayCrossOneFace) {
  RoughCase grid = RoughCase::closed_box({4, 300});
  std::ranges::fill(grid.faces[1], 0);
  const RoughOnDevice arrays(device(), grid);
  const Vector b = random_vector(grid.size());
  const SharedAnswer shared =
      solve_in_boxes(arrays.matrix(), {{{0, 0}, {1, 300}}, {{1, 0}, {3, 300}}}, b, reproducible());
  EXPECT_EQ(shared.sealed_regions, 300);
  EXPECT_EQ(shared.x, solve_alone(arrays.matrix(), b, reproducible()).x);
}

TEST_P(SharedGrids, EnqueueUpdateFollowsSolidsThatMove) {
  const RoughCase first = RoughCase::random({14, 12}, 0);
  const std::vector<Box> boxes = random_boxes(first.cells, 4, 5);
  const Vector b = random_vector(first.size());
  on_thread_ranks(4, [&](const graphsolve_ranks& ranks) {
    const Box& box = boxes[ranks.rank];
    RoughCase grid = first;
    RoughOnDevice arrays(device(), grid);
    Solver solver(ranks, part_of(arrays.matrix(), box), box, options());
    for (unsigned seed = 4, steps = 0; steps < 3; seed += 4) {
      grid = RoughCase::random(grid.cells, seed);
      if (grid.periodic != first.periodic) continue;
      ++steps;
      grid.edges = first.edges;
      arrays.upload();
      solver.enqueue_update();
      const RoughCase::Answer expected = grid.solve(b);
      Vector x = expected.x;
      EXPECT_TRUE(is_success(solver
                                 .solve(part_of(b.data(), grid.cells, box.first),
                                        part_of(x.data(), grid.cells, box.first), {.start_from_zero = true})
                                 .status));
      EXPECT_LT(relative_difference(x, expected.x), 1e-7) << seed;
      EXPECT_EQ(solver.sealed_regions(), expected.sealed_regions);
    }
  });
}

TEST_P(SharedGrids, ARefreshedSplitHierarchyServesAsWellAsANewOne) {
  GridMatrix a = box_with_walls({64, 72}, 4);
  const std::vector<Box> boxes = random_boxes(a.cells, 3, 8);
  const Vector b = random_vector(count_of(a.cells));
  const Vector later = drops(a.cells, 2);
  a.diffusion = later;
  const SharedAnswer fresh = solve_in_boxes(a, boxes, b, options());
  on_thread_ranks(3, [&](const graphsolve_ranks& ranks) {
    const Box& box = boxes[ranks.rank];
    Vector k = drops(a.cells, 1);
    GridMatrix moving = a;
    moving.diffusion = k;
    GridOnDevice arrays(device(), moving);
    Solver solver(ranks, part_of(arrays.matrix(), box), box, options());
    // A solve overwrites the memory that it shares with a refresh.
    solution_of(solver, random_vector(solver.rows()));
    std::ranges::copy(later, k.begin());
    arrays.upload();
    solver.enqueue_update();
    Vector x = fresh.x;
    EXPECT_LE(solver
                  .solve(part_of(b.data(), a.cells, box.first), part_of(x.data(), a.cells, box.first),
                         {.start_from_zero = true})
                  .iterations,
              fresh.result.iterations + 2);
    EXPECT_LT(relative_difference(x, fresh.x), 1e-7);
  });
}

TEST_P(SharedGrids, EachAxisMayHaveItsOwnArrayWhileARankHasNoCells) {
  GridMatrix a = box_with_walls({14, 9}, 5);
  const Vector along_x = positive_vector(126, 1);
  const Vector along_y = positive_vector(126, 2);
  a.diffusion_by_axis = {along_x, along_y};
  const Vector b = random_vector(126);
  const std::vector<Box> boxes{{{0, 0}, {5, 9}}, {{0, 0}, {0, 0}}, {{5, 0}, {9, 9}}};
  EXPECT_EQ(solve_in_boxes(a, boxes, b, reproducible()).x, solve_alone(a, b, reproducible()).x);
}

TEST_P(SharedGrids, ASolveThatDivergesLeavesTheBestXInEveryKindOfArray) {
  GridMatrix a = box_with_walls({9, 8, 7}, 0);
  a.reaction = 50.0;
  const Vector b = random_vector(count_of(a.cells));
  const Vector guess = scaled(random_vector(count_of(a.cells), 5), 1e-3);
  const std::vector<Box> boxes = random_boxes(a.cells, 4, 1);
  Options chosen = with_pair(options(), Method::jacobi, PreconditionerKind::jacobi);
  chosen.relaxation = 1.9;
  chosen.max_iterations = 30;
  Vector x = guess;
  on_thread_ranks(4, [&](const graphsolve_ranks& ranks) {
    const Box& box = boxes[ranks.rank];
    Solver solver(ranks, a, box, chosen);
    DensePart own_b(device(), b, a.cells, box);
    DensePart own_x(device(), guess, a.cells, box);
    const bool is_dense = ranks.rank % 2 == 0;
    const SolveResult result = is_dense ? solver.solve(own_b.data(), own_x.data())
                                        : solver.solve(own_b.data(), part_of(x.data(), a.cells, box.first));
    EXPECT_FALSE(is_success(result.status));
    EXPECT_GT(result.iterations, 0);
    if (is_dense) own_x.copy_to(x);
  });
  EXPECT_EQ(x, guess);
}

TEST_P(SharedGrids, ARankMayChangeHowItGivesItsArraysFromSolveToSolve) {
  GridMatrix a = box_with_walls({18, 14, 10}, 2);
  const Vector k = drops(a.cells, 1);
  a.diffusion = k;
  const std::vector<Box> boxes = random_boxes(a.cells, 3, 4);
  for (const int extrapolation : {0, 2}) {
    Options chosen = reproducible();
    chosen.extrapolation = extrapolation;
    Solver alone(a, chosen);
    std::vector<Vector> expected(4);
    for (unsigned step = 0; step < 4; ++step)
      expected[step] = solution_of(alone, positive_vector(std::ssize(k), step));
    std::vector<Vector> found(4, Vector(k.size()));
    on_thread_ranks(3, [&](const graphsolve_ranks& ranks) {
      const Box& box = boxes[ranks.rank];
      Solver solver(ranks, part_of(a, box), box, chosen);
      for (unsigned step = 0; step < 4; ++step) {
        const Vector b = positive_vector(std::ssize(k), step);
        DensePart own_b(device(), b, a.cells, box);
        DensePart own_x(device(), b, a.cells, box);
        const std::array<ArrayRef<const double>, 3> ways{own_b.data(), own_x.data(),
                                                         part_of(b.data(), a.cells, box.first)};
        EXPECT_TRUE(is_success(
            solver.solve(ways.at((step + ranks.rank) % 3), own_x.data(), {.start_from_zero = true}).status));
        own_x.copy_to(found[step]);
      }
    });
    EXPECT_EQ(found, expected);
  }
}

TEST_P(SharedGrids, TheLastSolutionsOutlastAnUpdateThatMovesTheGhosts) {
  GridMatrix walled{{20, 48}};
  walled.reaction = 1e4;
  GridMatrix periodic = walled;
  periodic.boundary.at(2) = periodic.boundary.at(3) = Boundary::periodic();
  Options chosen = with_pair(reproducible(), Method::cg, PreconditionerKind::multigrid);
  chosen.extrapolation = 2;
  const auto last_solution = [&](Solver solver, const Box& box) {
    Vector x(solver.rows());
    for (int step = 0; step < 6; ++step) {
      if (step == 4) solver.update(periodic);
      Vector b(x.size());
      for (Count n = 0; n < std::ssize(b); ++n)
        b[n] = std::sin(0.01 * static_cast<double>(20 * box.first[1] + n) + 0.1 * step);
      x = solution_of(solver, b);
    }
    return x;
  };
  const Vector expected = last_solution(Solver(walled, chosen), {{0, 0}, walled.cells});
  on_thread_ranks(3, [&](const graphsolve_ranks& ranks) {
    const Box box{{0, std::int64_t{16} * ranks.rank}, {20, 16}};
    const Vector x = last_solution(Solver(ranks, walled, box, chosen), box);
    EXPECT_TRUE(std::equal(x.begin(), x.end(), expected.begin() + 20 * box.first[1]));
  });
}

TEST_P(SharedGrids, ARankHoldsLittleMoreThanItsShare) {
  // One more vector would exceed each bound. Boxes this small pay more for ghosts and routes than usual ones.
  const Cells cells{32, 32, 128};
  const Vector smooth(count_of(cells), 2);
  const Vector rough = drops(cells, 1);
  const Vector b = random_vector(count_of(cells));
  const Options chosen = with_pair(options(), Method::cg, PreconditionerKind::multigrid);
  const auto memory_after_solve = [&](Solver solver, const Box& box) {
    DensePart own_b(device(), b, cells, box);
    DensePart own_x(device(), b, cells, box);
    const std::size_t of_executor = Solver(GridMatrix{{2, 2}}, chosen).memory_bytes();
    EXPECT_TRUE(is_success(solver.solve(own_b.data(), own_x.data()).status));
    return static_cast<double>(solver.memory_bytes() - of_executor);
  };
  for (const auto& [diffusion, most] : {std::pair(Coefficient(1.0), 1.3), {smooth, 1.35}, {rough, 1.7}}) {
    GridMatrix a{cells};
    a.diffusion = diffusion;
    const GridOnDevice arrays(device(), a);
    const double alone = memory_after_solve(Solver(arrays.matrix(), chosen), {{0, 0, 0}, cells});
    const double bound = most * alone / 2;
    on_thread_ranks(2, [&](const graphsolve_ranks& ranks) {
      const Box box{{0, 0, std::int64_t{64} * ranks.rank}, {32, 32, 64}};
      EXPECT_LT(memory_after_solve(Solver(ranks, part_of(arrays.matrix(), box), box, chosen), box), bound);
    });
  }
}

TEST_P(SharedGrids, OneRankCanSendItsPeriodicHalosToItself) {
  const ScopedVariable echo("GRAPHSOLVE_HALOS_TO_SELF", "1");
  for (const Cells& cells : {Cells{32, 24, 16}, Cells{44, 27}}) {
    GridMatrix a = box_with_walls(cells, 0);
    expect_the_bits_of_one(a, 1, 0, reproducible());
    const Vector k = positive_vector(count_of(cells), 1);
    a.diffusion = k;
    expect_the_bits_of_one(a, 1, 0, reproducible());
  }
}

TEST_P(SharedGrids, ItsMessagesCanBePartOfACallersGraph) {
  if (GetParam().gpu && dlopen("libnccl.so.2", RTLD_NOW) == nullptr) GTEST_SKIP() << "no NCCL";
  const ScopedVariable echo("GRAPHSOLVE_HALOS_TO_SELF", "1");
  for (const bool has_drops : {false, true}) {
    GridMatrix a = box_with_walls({64, 56}, 4);
    const Vector b = random_vector(count_of(a.cells));
    const auto field = [&](unsigned seed) {
      return has_drops ? drops(a.cells, seed) : positive_vector(std::ssize(b), seed);
    };
    Vector k = field(1);
    a.diffusion = k;
    GridOnDevice arrays(device(), a);
    on_thread_ranks(1, [&](const graphsolve_ranks& ranks) {
      Solver solver(ranks, arrays.matrix(), {{0, 0}, a.cells}, options());
      CapturedStep step(solver, b);
      for (const unsigned seed : {2, 3}) {
        std::ranges::copy(field(seed), k.begin());
        arrays.upload();
        EXPECT_LT(AssembledGrid(a).residual(b, step.solution()), 1e-9);
      }
    });
  }
}

}  // namespace

}  // namespace graphsolve::testing
