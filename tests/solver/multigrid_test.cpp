#include <numeric>

#include "graphs/api/device_choice.hpp"
#include "solver/fields/grid_system.hpp"
#include "solver/preconditioners/multigrid/geometric_multigrid.hpp"
#include "tests/support/solving.hpp"

namespace graphsolve::testing {
namespace {

class Multigrid : public SolverTest {
 protected:
  /// It is named, because on separable grids `auto` would take the transform.
  Count cycles_for(const std::string& problem, const std::string& solver = "") {
    return iterations_for(problem, "preconditioner: multigrid, " + solver);
  }
};
GS_ON_EVERY_EXECUTOR(Multigrid);

std::string grid(const std::string& cells, const std::string& rest = "") {
  return "grid: {cells: [" + cells + "]}, " + rest;
}

std::vector<std::string> boundaries() {
  return {"boundary: {all: {dirichlet: 0}}, ", "boundary: {all: {neumann: 0}}, ", "boundary: {all: periodic}, ",
          "boundary: {all: {robin: {a: 1, b: 2}}}, ", "boundary: {all: {neumann: 0}, x_max: {dirichlet: 0}}, "};
}

TEST_P(Multigrid, IterationsDoNotGrowWithTheGrid) {
  for (const std::string& boundary : boundaries()) {
    const Count small = cycles_for(grid("32, 32", boundary));
    EXPECT_LE(cycles_for(grid("256, 256", boundary)), std::min<Count>(12, small + 1)) << boundary;
    EXPECT_LE(cycles_for(grid("32, 32, 32", boundary)), 12) << boundary;
    EXPECT_LE(cycles_for(grid("4096", boundary)), 12) << boundary;
  }
}

TEST_P(Multigrid, OddSizesConvergeAsFast) {
  for (const std::string cells : {"257, 383", "255, 255", "4096, 8", "61, 67, 73"})
    EXPECT_LE(cycles_for(grid(cells)), 12) << cells;
  for (const std::string& boundary : boundaries()) {
    for (const std::string diffusion : {"diffusion: 1", "diffusion: 1 + x*y"}) {
      EXPECT_LE(cycles_for(grid("85, 107", boundary + diffusion)), 13) << boundary << diffusion;
      EXPECT_LE(cycles_for(grid("19, 23, 21", boundary + diffusion)), 13) << boundary << diffusion;
    }
  }
}

TEST_P(Multigrid, TinyAndThinGridsWork) {
  for (const std::string cells :
       {"1", "2", "3", "1, 1", "1, 5", "3, 2", "1, 1, 1", "2, 3, 1", "1, 1, 2049", "3, 700, 2"}) {
    for (const std::string& boundary : boundaries()) {
      for (const std::string diffusion : {"diffusion: 1", "diffusion: 1 + x"}) {
        EXPECT_LE(cycles_for(grid(cells, boundary + diffusion)), 14) << cells << boundary << diffusion;
      }
    }
  }
}

TEST_P(Multigrid, TheBubbleConverges) {
  const std::string disc = "diffusion: 'if(hypot(x - 0.5, y - 0.5) < 0.25, 1000, 1)', ";
  EXPECT_LE(cycles_for(grid("256, 256", disc)), 18);
  EXPECT_LE(cycles_for(grid("130, 147", disc + boundaries()[1])), 18);
  EXPECT_LE(cycles_for(
                grid("48, 48, 48", "diffusion: 'if(hypot(hypot(x - 0.5, y - 0.5), z - 0.5) < 0.25, 1000, 1)'")),
            18);
}

TEST_P(Multigrid, AnisotropyIsCoarsenedAway) {
  for (const std::string& problem :
       {grid("128, 128", "diffusion: [1e4, 1]"), grid("128, 128", "diffusion: [1 + y, 1e4]"),
        grid("32, 32, 32", "diffusion: [1, 1, 1e4], " + boundaries()[1]),
        grid("32, 32, 32", "diffusion: [1, 1.79, 1.79]"),
        std::string("grid: {cells: [128, 128], upper: [100, 1]}"),
        std::string("grid: {cells: [32, 32, 32], upper: [1, 100, 1]}")}) {
    EXPECT_LE(cycles_for(problem), 12) << problem;
  }
}

TEST_P(Multigrid, TheAnswerIsFp64AccurateInEitherPrecision) {
  for (const std::string precision : {"precision: mixed", "precision: double"}) {
    for (const std::string diffusion :
         {"1e-12", "1e12", "1e-60*(1 + x)", "1e60*(1 + x)", "'if(x < 0.5, 1e-12, 1e12)'"}) {
      EXPECT_LE(cycles_for(grid("64, 64", "diffusion: " + diffusion), precision + ", rtol: 1e-13"), 20)
          << diffusion;
      EXPECT_LE(cycles_for(grid("12, 12, 12", "diffusion: " + diffusion), precision + ", rtol: 1e-13"), 24)
          << diffusion;
    }
  }
}

TEST_P(Multigrid, AnyReactionWorks) {
  for (const std::string reaction : {"1e-4", "1", "1e4", "1e12", "1e4*x"}) {
    for (const std::string diffusion : {"1", "1 + x"}) {
      EXPECT_LE(
          cycles_for(grid("64, 64", boundaries()[1] + "reaction: " + reaction + ", diffusion: " + diffusion)),
          12)
          << reaction;
    }
  }
  EXPECT_LE(cycles_for(grid("64, 64", "reaction: -10")), 12);
}

// Rounding feeds the null space, and the cycle amplifies that by the square of the cell count.
TEST_P(Multigrid, ALongClosedRodStopsAtTheFloorInsteadOfDiverging) {
  const Solution solution = solve(
      config_of(grid("100000", boundaries()[1] + "source: 1 + x"), "solver: {preconditioner: multigrid}"));
  EXPECT_EQ(solution.status, Status::rounding_limit);
  EXPECT_LE(solution.iterations, 20);
}

TEST_P(Multigrid, WorksAsAMethodOfItsOwn) {
  for (const std::string& boundary : boundaries()) {
    EXPECT_LE(cycles_for(grid("128, 128", boundary), "method: multigrid"), 12);
    EXPECT_LE(cycles_for(grid("21, 24, 27", boundary + "diffusion: 1 + x"), "method: multigrid"), 18);
  }
}

TEST_P(Multigrid, TheCycleIsSymmetricAndPositive) {
  for (const std::string& boundary : boundaries()) {
    for (const std::string diffusion : {"diffusion: [1, 9, 2]", "diffusion: exp(3*x*y)"}) {
      GridSystem system(executor(),
                        std::get<GridProblem>(config_of(grid("27, 19, 22", boundary + diffusion)).problem));
      GeometricMultigrid cycle(executor());
      cycle.plan(system.matrix(), {.precision = Precision::full});
      const auto applied = [&](const Vector& r) {
        const auto input = upload(r);
        const auto rho = upload<double>({0});
        const double* z = nullptr;
        run_now(executor(), [&](Recorder& rec) {
          z = std::get<const double*>(cycle.record_fused(rec, input.view(), rho.data()));
        });
        EXPECT_GT(rho.download().front(), 0);
        return to_host(executor(), View<const double>{z, input.size()});
      };
      const Vector u = random_vector(Count{27} * 19 * 22, 1);
      const Vector v = random_vector(Count{27} * 19 * 22, 2);
      const double one_way = std::inner_product(u.begin(), u.end(), applied(v).begin(), 0.0);
      EXPECT_NEAR(std::inner_product(v.begin(), v.end(), applied(u).begin(), 0.0), one_way, 1e-9)
          << boundary << diffusion;
    }
  }
}

/// One cycle on a random residual: z, and then r·z.
template <class T>
std::pair<std::vector<T>, double> one_cycle(Executor& executor, const GridProblem& problem) {
  constexpr bool narrows = std::is_same_v<T, float>;
  GridSystem system(executor, problem);
  GeometricMultigrid cycle(executor);
  cycle.plan(system.matrix(), {.precision = narrows ? Precision::mixed : Precision::full});
  const Vector values = random_vector(problem.grid.cells.cells());
  const Buffer<double> r(executor, values);
  const Buffer<double> rho(executor, 1);
  if constexpr (narrows) {
    const std::vector<float> rounded(values.begin(), values.end());
    executor.copy(std::get<NarrowResidual>(cycle.intake()).narrow, rounded.data(),
                  rounded.size() * sizeof(float));
  }
  const T* z = nullptr;
  run_now(executor,
          [&](Recorder& rec) { z = std::get<const T*>(cycle.record_fused(rec, r.view(), rho.data())); });
  return {to_host(executor, View<const T>{z, r.size()}), rho.download().front()};
}

class GpuCycle : public GpuTest {
 protected:
  template <class T>
  static void expect_the_bits_of_the_cpu(std::initializer_list<const char*> grids) {
    const auto gpu = choose_device({.kind = DeviceKind::gpu}).executor;
    const auto cpu = choose_device({.kind = DeviceKind::cpu}).executor;
    for (const char* cells : grids) {
      for (const std::string& boundary : boundaries()) {
        for (const std::string terms :
             {"reaction: 0", "reaction: 3", "diffusion: 1 + x*x", "diffusion: 2 + x, reaction: x"}) {
          const auto problem = std::get<GridProblem>(config_of(cells + (", " + boundary) + terms).problem);
          const auto [z, rho] = one_cycle<T>(*gpu, problem);
          const auto [shared_z, shared_rho] = one_cycle<T>(*cpu, problem);
          EXPECT_TRUE(z == shared_z) << cells << boundary << terms;
          EXPECT_NEAR(rho, shared_rho, 1e-11 * shared_rho) << cells << boundary << terms;
        }
      }
    }
  }
};

TEST_F(GpuCycle, TunedLegsGiveTheBitsOfTheSharedKernels) {
  expect_the_bits_of_the_cpu<float>(
      {"grid: {cells: [4, 2]}", "grid: {cells: [4, 2, 2]}", "grid: {cells: [1100, 302], upper: [3.6, 1]}",
       "grid: {cells: [32, 32, 32]}", "grid: {cells: [264, 46, 38], upper: [2.6, 0.45, 0.4]}"});
}

TEST_F(GpuCycle, TunedCoarseLevelsGiveTheBitsOfTheSharedKernels) {
  const auto grids = {"grid: {cells: [2]}",
                      "grid: {cells: [2048]}",
                      "grid: {cells: [64, 64]}",
                      "grid: {cells: [51, 43]}",
                      "grid: {cells: [3, 700, 2]}",
                      "grid: {cells: [19, 23, 21]}",
                      "grid: {cells: [16, 16, 16], upper: [1, 9, 1]}"};
  expect_the_bits_of_the_cpu<float>(grids);
  expect_the_bits_of_the_cpu<double>(grids);
}

TEST_P(Multigrid, NewCoefficientsRefreshInPlace) {
  const auto problem_with = [](const std::string& diffusion) {
    return std::get<GridProblem>(config_of(grid("96, 96", "diffusion: " + diffusion)).problem);
  };
  const Vector b = random_vector(Count{96} * 96);
  GridSystem system(executor(), problem_with("1 + x"));
  LinearSolver solver(executor(), run_options());
  const auto solve_for = [&](const std::string& diffusion) {
    system.set_problem(problem_with(diffusion), 0);
    solver.set_operator(system.matrix(), {.preconditioner = PreconditionerKind::multigrid});
    const Solution solution = solve_with(executor(), solver, b);
    EXPECT_LE(solution.iterations, 18);
    EXPECT_LE(relative_residual(system.matrix().assemble(), b, solution.x), 1.001e-8);
  };
  solve_for("1 + x");
  const Count graphs = solver.graph_counts().instantiations;
  const std::size_t bytes = executor().held_bytes();
  solve_for("'if(hypot(x - 0.3, y - 0.5) < 0.2, 1e9, 1e6)'");
  EXPECT_EQ(solver.graph_counts().instantiations, graphs);
  EXPECT_LT(executor().held_bytes(), bytes + 1000);  // The longer formula takes a little.
  solve_for("[1e4, 1 + x]");
  EXPECT_EQ(solver.graph_counts().instantiations > graphs, uses_graphs());
}

TEST(Coarsening, KeepsTheBoxAndTheLastCellsWidthWithinBounds) {
  for (Count cells = 1; cells <= 1100; ++cells) {
    for (const LevelPlan& level : plan_levels({UniformAxis{cells, 1, 1, 1, false, {}}, {}, {}})) {
      const UniformAxis& axis = level.axes[0];
      EXPECT_EQ(static_cast<double>(axis.cells - 1) * axis.width + axis.last_width, cells);
      EXPECT_GE(axis.last_width, 0.5 * axis.width);
      EXPECT_LT(axis.last_width, 1.5 * axis.width);
    }
  }
}

}  // namespace
}  // namespace graphsolve::testing
