#include <fmt/format.h>

#include <numeric>

#include "solver/amr/leaves.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/solving.hpp"

namespace graphsolve::testing {
namespace {

class Composite : public ExecutorTest {
 protected:
  /// A problem on a mesh that is fully refined where `where` is positive, and nowhere else.
  struct Solved {
    SolveResult result;
    PatchField u;
    double error = 0;
  };
  Solved solve_on_fixed_mesh(const std::string& problem, const std::string& where, int max_level,
                             const std::string& solver_keys = "rtol: 1e-11") {
    SCOPED_TRACE(problem);
    const Config config = config_of(
        problem, fmt::format("solver: {{{}}}\nrefinement: {{tolerance: 1e30, where: '{}', max_level: {}}}",
                             solver_keys, where, max_level));
    const auto loaded = load_problem(executor(), config);
    loaded->reset_solution();
    loaded->system()->compute_rhs(loaded->b());
    LinearSolver solver(executor(), run_options());
    loaded->hand_operator_to(solver, config.solver, 1);
    const SolveResult result = solver.solve(loaded->b(), loaded->x());
    EXPECT_TRUE(is_success(result.status)) << name_of(result.status);
    return {result, loaded->solution_on_mesh(), loaded->measure_error(0).value_or(SolutionError{}).max};
  }
};
GS_ON_EVERY_EXECUTOR(Composite);

double dot(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

TEST_P(Composite, ConservesAndIsSymmetricOnARandomMesh) {
  for (const char* grid : {"[24]", "[16, 24]", "[8, 16, 8]"}) {
    const auto problem =
        std::get<GridProblem>(config_of(fmt::format("grid: {{cells: {}}}, diffusion: 'if(sin(40*x) > 0, 100, 1 "
                                                    "+ x)', boundary: {{all: {{neumann: 0}}, x: periodic}}",
                                                    grid))
                                  .problem);
    TestForest mesh(executor(), problem.grid, problem.periodic);
    for (unsigned round = 1; mesh.forest().levels() < 3; ++round) mesh.regrid_at_random(0.2, round);
    const CompositeSystem system(executor(), mesh.forest(), problem);
    ASSERT_TRUE(system.linear_operator().has_constant_null_space());

    const Buffer<double> u = upload(random_vector(mesh.u().size(), 1));
    const Buffer<double> v = upload(random_vector(mesh.u().size(), 2));
    const auto leaves = [&](const Buffer<double>& x) {
      return download_leaves(executor(), mesh.forest(), x.view()).values;
    };
    const auto net_outflow = [&](const Buffer<double>& x) {
      run_now(executor(),
              [&](Recorder& rec) { system.linear_operator().record_apply(rec, x.view(), mesh.u().view()); });
      return weighted_leaves(executor(), mesh.forest(), mesh.u().view());
    };
    const Vector au = net_outflow(u);
    const double size = std::sqrt(dot(au, au));
    EXPECT_LE(std::fabs(std::accumulate(au.begin(), au.end(), 0.0L)), 1e-14 * size) << grid;
    EXPECT_NEAR(dot(au, leaves(v)), dot(net_outflow(v), leaves(u)), 1e-13 * size) << grid;

    const SparseMatrix assembled = assemble_leaves(executor(), system);
    EXPECT_TRUE(is_symmetric(assembled));
    EXPECT_LE(relative_residual(assembled, au, leaves(u)), 1e-14);
  }
}

TEST_P(Composite, IsSecondOrderOnAFixedTwoLevelMesh) {
  // u = sin(2πx + 1)·exp(y), with diffusion 1 + y² and reaction 3x. The fine part touches walls and wraps
  // round.
  const std::string equation =
      "exact: &u sin(2*pi*x + 1)*exp(y), diffusion: 1 + y^2, reaction: 3*x, "
      "source: sin(2*pi*x + 1)*exp(y)*(3*x + (4*pi^2 - 1)*(1 + y^2) - 2*y), ";
  for (const char* boundary :
       {"all: {dirichlet: *u}", "x: periodic, y_min: {neumann: -sin(2*pi*x + 1)}, y_max: {dirichlet: *u}",
        "all: {dirichlet: *u}, y_min: {robin: {a: 3, b: 2, value: sin(2*pi*x + 1)}}"}) {
    const auto error_with = [&](int n) {
      return solve_on_fixed_mesh(
                 fmt::format("grid: {{cells: [{0}, {0}]}}, {1}boundary: {{{2}}}", n, equation, boundary),
                 "x < 0.5 and y < 0.75", 1)
          .error;
    };
    EXPECT_NEAR(std::log2(error_with(32) / error_with(64)), 2, 0.15) << boundary;
  }
}

TEST_P(Composite, IsSecondOrderAcrossLevelsIn3D) {
  const auto error_with = [&](int n) {
    return solve_on_fixed_mesh(
               fmt::format(
                   "grid: {{cells: [{0}, {0}, {0}]}}, exact: &u sin(2*x + 3*y - z), diffusion: [1, 2, 3], "
                   "source: 25*sin(2*x + 3*y - z), boundary: {{all: {{dirichlet: *u}}}}",
                   n),
               "max(x, max(y, z)) < 0.5", 1)
        .error;
  };
  EXPECT_NEAR(std::log2(error_with(16) / error_with(32)), 2, 0.2);
}

TEST_P(Composite, IsExactForALayeredSlabWhoseJumpLiesBetweenLevels) {
  const Solved slab = solve_on_fixed_mesh(
      "grid: {cells: [16, 16]}, diffusion: 'if(x < 0.5, 1, 9)', exact: &u 'if(x < 0.5, 9*x, 4 + x)', boundary: "
      "{all: {neumann: 0}, x: {dirichlet: *u}}",
      "x < 0.5 and y < 0.5", 2);
  EXPECT_LE(slab.error, 1e-9);
}

TEST_P(Composite, FullyRefinedEqualsTheUniformSolver) {
  for (const auto& [root, fine, rest] :
       {std::tuple("[16]", "[64]", "reaction: 2"),
        {"[8, 16], upper: [1, 3]", "[32, 64], upper: [1, 3]",
         "diffusion: [1 + x*y, 2], reaction: x, boundary: {x: periodic, y_min: {robin: {a: 1, b: 2, value: "
         "x}}}"},
        {"[8, 8, 8]", "[32, 32, 32]", "diffusion: 'if(z > x, 50, 1)', boundary: {all: {neumann: y}}"}}) {
    const auto problem = [&](const char* cells) {
      return fmt::format("grid: {{cells: {}}}, source: sin(9*x), {}", cells, rest);
    };
    const PatchField refined = solve_on_fixed_mesh(problem(root), "1", 2).u;

    const Config config = config_of(problem(fine), "solver: {rtol: 1e-11}");
    const Grid grid = std::get<GridProblem>(config.problem).grid;
    const auto uniform = load_problem(executor(), config);
    LinearSolver solver(executor(), run_options());
    uniform->reset_solution();
    uniform->hand_operator_to(solver, config.solver, 1);
    solver.solve(uniform->b(), uniform->x());
    const Vector expected = uniform->solution_on_mesh().values;

    ASSERT_EQ(refined.values.size(), expected.size());
    auto value = refined.values.begin();
    for (const Patch& patch : refined.patches) {
      for (Count n = 0; n < patch.grid.cells.cells(); ++n) {
        const SpaceTime centre = patch.grid.centre(patch.grid.cell(n), 0);
        const auto at = [&](int axis) { return static_cast<Count>(centre.at(axis) / grid.spacing(axis)); };
        ASSERT_NEAR(*value++, expected[at(0) + grid.cells[0] * (at(1) + grid.cells[1] * at(2))], 1e-9) << root;
      }
    }
  }
}

TEST_P(Composite, IterationsDoNotGrowWithDepth) {
  const auto iterations = [&](const std::string& problem, int levels) {
    const Solved solved = solve_on_fixed_mesh(problem + ", source: cos(300*x)",
                                              "abs(x - 0.5) < 1e-4 and abs(y - 0.25) < 1e-4", levels, "");
    EXPECT_EQ(std::ranges::max(solved.u.patches, {}, &Patch::level).level, levels);
    return solved.result.iterations;
  };
  // With a jump or anisotropy, ten more levels do cost a few iterations.
  for (const auto& [rest, growth] : {std::pair("reaction: 0", 2),
                                     {"boundary: {all: {neumann: 0}}", 2},
                                     {"boundary: {all: periodic}, reaction: 1e3*x", 2},
                                     {"diffusion: 'if(hypot(x - 0.3, y - 0.25) < 0.2, 1000, 1)'", 6},
                                     {"diffusion: [1, 100]", 6}}) {
    const std::string problem = std::string("grid: {cells: [32, 32]}, ") + rest;
    const Count shallow = iterations(problem, 2);
    const Count deep = iterations(problem, 12);
    EXPECT_LE(std::max(shallow, deep), 25) << rest;
    EXPECT_LE(deep, shallow + growth) << rest;
  }
  EXPECT_LE(iterations("grid: {cells: [32, 32]}, diffusion: [1e4, 1]", 3), 25);
}

TEST_P(Composite, EveryMethodGivesTheSameAnswer) {
  const auto solution = [&](const std::string& method) {
    return solve_on_fixed_mesh("grid: {cells: [16, 8]}, source: 1, reaction: 300", "x < 0.5", 1,
                               "rtol: 1e-11, " + method)
        .u.values;
  };
  const Vector expected = solution("");
  for (const char* method :
       {"preconditioner: none", "preconditioner: jacobi", "method: jacobi", "method: multigrid"})
    EXPECT_LE(max_difference(solution(method), expected), 1e-11) << method;
}

TEST_P(Composite, GmresAndBicgstabAgreeWithCgOnADeepMesh) {
  // Without a fixed wall, the constant must be projected out over cells of different sizes.
  for (const std::string walls : {"{dirichlet: x}", "{neumann: 0}"}) {
    const auto solve = [&](const std::string& method) {
      return solve_on_fixed_mesh(
          "grid: {cells: [16, 16]}, source: x - y^2, diffusion: 1 + x, boundary: {all: " + walls + "}",
          "hypot(x - 0.3, y - 0.6) < 0.03", 3, "rtol: 1e-11, " + method);
    };
    const Solved expected = solve("method: cg");
    ASSERT_EQ(std::ranges::max(expected.u.patches, {}, &Patch::level).level, 3);
    for (const char* method : {"method: gmres", "method: gmres, restart: 4", "method: bicgstab"}) {
      const Solved found = solve(method);
      EXPECT_LE(max_difference(found.u.values, expected.u.values), 1e-9) << walls << method;
      EXPECT_LE(found.result.iterations, expected.result.iterations + 3) << walls << method;
    }
    const Solved found = solve("method: bicgstab, preconditioner: jacobi");
    EXPECT_LE(max_difference(found.u.values, expected.u.values), 1e-8) << walls;
  }
}

}  // namespace
}  // namespace graphsolve::testing
