#include <fmt/format.h>

#include "solver/fields/grid_system.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/solving.hpp"

namespace graphsolve::testing {
namespace {

class Grids : public SolverTest {
 protected:
  /// From n to 2n cells along each axis. `problem` may use the parameter n.
  double order_of(const std::string& problem, int n) {
    const auto error_at = [&](int cells) {
      EXPECT_EQ(solve(config_of(problem, fmt::format("parameters: {{n: {}}}\nsolver: {{rtol: 1e-10}}", cells)))
                    .status,
                Status::converged);
      return max_error();
    };
    return std::log2(error_at(n) / error_at(2 * n));
  }

  GridSystem system_of(const std::string& problem) {
    return {executor(), std::get<GridProblem>(config_of(problem).problem)};
  }
};
GS_ON_EVERY_EXECUTOR(Grids);

TEST_P(Grids, TheMatrixAndRightHandSideAreThoseWorkedOutOnPaper) {
  // h = 1/2 along x and 1 along y. Diffusion is 1 in the left column and 3 in the right, so 3/2 between them.
  GridSystem system = system_of(
      "grid: {cells: [2, 2], upper: [1, 2]}, diffusion: 4*x, reaction: y, source: 100, boundary: {x_min: "
      "{dirichlet: 1},"
      "x_max: {neumann: y}, y_min: {robin: {a: 6, b: 1, value: 8}}, y_max: {neumann: 0}}");
  const Dense expected{{17, -6, -1, 0}, {-6, 12.5, 0, -3}, {-1, 0, 16.5, -6}, {0, -3, -6, 10.5}};
  const Dense found = to_dense(system.matrix().assemble());
  for (std::size_t row = 0; row < 4; ++row) EXPECT_LT(max_difference(found[row], expected[row]), 1e-13) << row;
  const Buffer<double> b(executor(), 4);
  system.compute_rhs(b.view());
  EXPECT_LT(max_difference(b.download(), {110, 105, 108, 103}), 1e-13);
}

TEST_P(Grids, ShortPeriodicAxesWrapCorrectly) {
  for (const std::string diffusion : {"1", "1 + 0*x"}) {
    GridSystem system =
        system_of("grid: {cells: [2, 1]}, reaction: 1, boundary: {all: periodic}, diffusion: " + diffusion);
    EXPECT_EQ(to_dense(system.matrix().assemble()), (Dense{{9, -8}, {-8, 9}}));
    EXPECT_EQ(system.matrix().stored().has_value(), diffusion != "1");
  }
}

TEST_P(Grids, CoefficientsMayHaveGhostCells) {
  const double ghost = std::nan("");
  const auto padded = upload<double>({ghost, 1, 3, ghost, ghost, 1, 3, ghost});
  GridCoefficients coefficients;
  coefficients.diffusion.fill({StridedView<const double>{padded.data() + 1, {1, 4, 0}}});
  EXPECT_EQ(GridOperator(executor(), {2, {2, 2}}, coefficients).assemble().values,
            system_of("grid: {cells: [2, 2]}, diffusion: 4*x").matrix().assemble().values);
}

TEST_P(Grids, TheBumpHasItsReferenceError) {
  const std::string rr = "((x - 0.4)^2 + (y - 0.6)^2)";
  const std::string u = "exp(-100*" + rr + ")";
  for (const auto& [n, error] : {std::pair(64, 6.135e-3), {128, 1.523e-3}}) {
    for (const std::string solver :
         {"preconditioner: none", "preconditioner: jacobi", "method: auto", "method: multigrid"}) {
      solve(config_of(fmt::format("grid: {{cells: [{0}, {0}]}}, source: 400*(1 - 100*{1})*{2}, exact: {2}, "
                                  "boundary: {{all: {{dirichlet: {2}}}}}",
                                  n, rr, u),
                      "solver: {" + solver + "}"));
      EXPECT_NEAR(max_error(), error, 1e-6) << solver;
    }
  }
}

TEST_P(Grids, PlainCgSolvesARandomSourceInEveryDimension) {
  for (const std::string cells : {"[1]", "[301]", "[45, 37]", "[13, 11, 17]"}) {
    for (const std::string preconditioner : {"none", "jacobi"}) {
      EXPECT_LE(iterations_for("grid: {cells: " + cells + "}", "preconditioner: " + preconditioner), 310);
    }
  }
}

TEST_P(Grids, EveryBoundaryKindIsSecondOrder) {
  // u = exp(x)·sin(2y + 1) on a box that is not the unit one.
  struct Medium {
    std::string k, source;
  };
  const std::string u = "exp(x)*sin(2*y + 1)";
  const std::string uy = "2*exp(x)*cos(2*y + 1)";
  for (const Medium& medium :
       {Medium{"2", "6*" + u}, Medium{"(2 + x*y)", fmt::format("(3*(2 + x*y) - y)*{} - x*{}", u, uy)}}) {
    const std::array<std::pair<std::string, std::string>, 4> outward_flux{{{"x_min", "-" + medium.k + "*" + u},
                                                                           {"x_max", medium.k + "*" + u},
                                                                           {"y_min", "-" + medium.k + "*" + uy},
                                                                           {"y_max", medium.k + "*" + uy}}};
    for (const std::string kind :
         {"dirichlet: {0}", "neumann: {1}", "robin: {{a: 3, b: 0.5, value: 3*{0} + 0.5*{1}}}"}) {
      std::string boundary;
      for (const auto& [side, flux] : outward_flux)
        boundary += side + ": {" + fmt::format(fmt::runtime(kind), u, flux) + "}, ";
      EXPECT_NEAR(order_of(fmt::format("grid: {{cells: [n, 1.5*n], lower: [-0.5, 0], upper: [1, 1.2]}}, "
                                       "diffusion: {}, source: {}, exact: {}, boundary: {{{}}}",
                                       medium.k, medium.source, u, boundary),
                           32),
                  2, 0.15)
          << kind << medium.k;
    }
  }
}

TEST_P(Grids, PeriodicAnisotropicAndReactingProblemsAreSecondOrder) {
  for (const std::string problem : {"grid: {cells: [4*n], upper: [2*pi]}, diffusion: 2 + sin(x), exact: "
                                    "cos(x), source: 2*cos(x)*(1 + sin(x)), boundary: {x: periodic}",
                                    "grid: {cells: [n, n], upper: [2*pi, 2*pi]}, exact: sin(x + 1)*cos(2*y), "
                                    "source: 5*sin(x + 1)*cos(2*y), boundary: {all: periodic}",
                                    "grid: {cells: [n, n, n], upper: [1, 1, 2*pi]}, diffusion: [2, 1 + y, 3], "
                                    "reaction: 1 + x, exact: &u exp(x + y)*sin(z),"
                                    "source: (x - y)*exp(x + y)*sin(z), boundary: {all: {dirichlet: *u}, z: "
                                    "periodic, y_max: {neumann: 2*exp(x + y)*sin(z)}}"}) {
    EXPECT_NEAR(order_of(problem, 20), 2, 0.15) << problem;
  }
}

TEST_P(Grids, ATwoLayerSlabCarriesTheExactFlux) {
  const double flux = 1 / (0.25 / 1 + 0.75 / 1000);
  for (const std::string axis : {"x", "y", "z"}) {
    solve(config_of(
        fmt::format("grid: {{cells: [8, 12, 16]}}, diffusion: 'if({0} < 0.25, 1, 1000)',"
                    "exact: 'if({0} < 0.25, {1}*{0}, 1 - {1}*(1 - {0})/1000)',"
                    "boundary: {{all: {{neumann: 0}}, {0}_min: {{dirichlet: 0}}, {0}_max: {{dirichlet: 1}}}}",
                    axis, flux),
        "solver: {rtol: 1e-13}"));
    EXPECT_LT(max_error(), 1e-11) << axis;
  }
}

TEST_P(Grids, AClosedBoxGivesZeroMeanWithoutPinningAPoint) {
  const Solution solution = solve(config_of(
      "grid: {cells: [30, 20]}, source: 3 + cos(pi*x), initial_guess: 7, boundary: {all: {neumann: 0}}"));
  EXPECT_EQ(solution.status, Status::converged);
  EXPECT_LT(max_difference(solution.x, without_mean(solution.x)), 1e-15);
  EXPECT_NEAR(solution.projected_out, 3 / std::sqrt(9.5), 1e-12);
  // The cosine is an eigenvector of the discrete operator.
  EXPECT_NEAR(solution.x[0], std::cos(M_PI / 60) / std::pow(60 * std::sin(M_PI / 60), 2), 1e-9);
}

TEST_P(Grids, BadCoefficientsAreRefused) {
  const auto solving = [&](const std::string& rest) {
    return [=, this] { solve(config_of("grid: {cells: [4, 4]}, " + rest)); };
  };
  EXPECT_TRUE(refuses(solving("diffusion: [1, 0.5 - y]"),
                      {"problem.diffusion[1]", "-0.125", "x = 0.125, y = 0.625", "positive"}));
  EXPECT_TRUE(refuses(solving("diffusion: 0"), {"problem.diffusion", "positive"}));
  EXPECT_TRUE(refuses(solving("reaction: log(x - 0.2)"), {"problem.reaction", "cell 0, 0"}));
  EXPECT_TRUE(refuses(solving("boundary: {all: {dirichlet: 1/(1 - x)}}"),
                      {"all.dirichlet", "x_max", "x = 1, y = 0.125"}));
  EXPECT_TRUE(refuses(solving("boundary: {y: {robin: {a: 1, b: -1}}}"), {"y.robin", "opposite sign"}));
  EXPECT_TRUE(refuses(solving("boundary: {y: {robin: {a: 0, b: 0}}}"), {"not both zero"}));
}

}  // namespace
}  // namespace graphsolve::testing
