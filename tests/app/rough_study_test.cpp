#include "tests/support/expect_error.hpp"
#include "tests/support/studies.hpp"

namespace graphsolve::testing {
namespace {

class RoughStudies : public StudyTest {
 protected:
  /// The error must fall fourfold as the parameter `n` doubles.
  void expect_second_order(const std::string& yaml, int n) const {
    const Report report =
        run(fmt::format("parameters: {{n: 1}}\nsweep: {{parameters.n: [{}, {}]}}\n", n, 2 * n) + yaml);
    ASSERT_EQ(name_of(report.status), "converged") << yaml;
    std::vector<double> errors;
    for (const SolveRecord& solve : report.solves) {
      if (solve.error) errors.push_back(solve.error->l2);
    }
    ASSERT_EQ(errors.size(), 2U);
    EXPECT_NEAR(errors[0] / errors[1], 4, 0.4) << yaml;
  }

  Count iterations_for(const std::string& problem) const {
    const Report report = run("problem: {source: 'sin(91*x*x + 1) + cos(57*y)', " + problem + "}");
    EXPECT_TRUE(is_success(report.status)) << problem;
    return report.solves.back().iterations;
  }
};
GS_ON_EVERY_EXECUTOR(RoughStudies);

TEST_P(RoughStudies, StretchedGridsAreOfSecondOrder) {
  expect_second_order(R"(
problem:
  grid: {cells: [n, n], edges: {x: s + s^2, y: tanh(2*s - 1)}}
  face_diffusion: [exp(x), 1 + y^2]
  exact: &u exp(-x) + x*y
  source: -y*exp(x) - 2*x*y
  boundary:
    all: {dirichlet: *u}
    y_max: {robin: {a: x, b: 1, value: x*(exp(-x) + x*y) + (1 + y^2)*x}}
)",
                      16);
}

TEST_P(RoughStudies, CylindricalGridsAreOfSecondOrder) {
  expect_second_order(R"(
problem:
  grid: {cells: [n, n], coordinates: cylindrical, edges: {x: sin(s)}}
  diffusion: 1 + y
  exact: &u x^4 + y^2
  source: -16*x^2*(1 + y) - 2 - 4*y
  boundary: {all: {dirichlet: *u}}
)",
                      16);
  // It is closed, and its solution goes through the axis at a slant.
  expect_second_order(R"(
problem:
  grid: {cells: [n, 2*n, n], coordinates: cylindrical, upper: [1, 2*pi, 1]}
  exact: (3*x - x^3)*cos(y) + cos(pi*z)
  source: 8*x*cos(y) + pi^2*cos(pi*z)
  boundary: {all: {neumann: 0}, y: periodic}
)",
                      8);
}

TEST_P(RoughStudies, TimeStepsFollowWallsAndFixedCells) {
  expect_second_order(R"(
problem:
  grid: {cells: [2*n, n], edges: {y: s + s^2}}
  fixed: {where: x > 0.75, value: &u exp(-t)*cos(x + y)}
  exact: *u
  source: *u
  boundary: {all: {dirichlet: *u}}
time: {initial: *u, end: 0.5, step: 0.5/n}
)",
                      12);
}

TEST_P(RoughStudies, AMovingSolidSplitsABoxAndHeatStaysOnItsSide) {
  const Report report = run_verified(R"(
problem:
  grid: {cells: [20, 6]}
  solid: abs(x - 0.5) < 0.1 and y < 1.01 + t
  fixed: {where: x < 0.05 + 0.3*t, value: 2}
  source: if(abs(x - 0.5) < 0.1, sqrt(-1), 0)
  boundary: {all: {neumann: 0}}
time: {initial: 'if(abs(x - 0.5) < 0.1, sqrt(-1), 1)', end: 1, step: 0.1, scheme: backward_euler}
output: {solution: $/u.npy}
)");
  EXPECT_EQ(name_of(report.status), "converged");
  EXPECT_LT(report.verification.value_or(Verification{.relative_difference = 1}).relative_difference, 1e-7);
  const Vector u = values_in("u.npy");
  for (Index cell = 0; cell < 120; ++cell) {
    const Index i = cell % 20;
    EXPECT_NEAR(u[cell], i < 8 ? 2 : static_cast<double>(i >= 12), 1e-6) << cell;
  }
}

TEST_P(RoughStudies, HardShapesTakeFewIterations) {
  for (const char* problem : {
           // Thin walls that leave a gap at alternate ends make one long channel.
           "grid: {cells: [129, 95]}, boundary: {all: {neumann: 0}, x_min: {dirichlet: 0}}, "
           "solid: 'abs(sin(12*pi*x)) < 0.15 and abs(x - 0.5) < 0.48 and (y - 0.5)*cos(12*pi*x) < 0.44'",
           // A spiral wall makes one whose direction keeps turning.
           "grid: {cells: [300, 300]}, solid: 'cos(60*pi*hypot(x - 0.5, y - 0.5) - atan2(y - 0.5, x - 0.5)) > "
           "0.7'",
           "grid: {cells: [100, 100]}, diffusion: 'if(abs(hypot(x - 0.5, y - 0.5) - 0.3) < 0.008, 1e-6, 1)'",
           "grid: {cells: [96, 80], edges: {x: 1000^s/1000, y: 1000^s/1000}}",
           "grid: {cells: [21, 24, 19], edges: {x: 1000^s/1000, z: s/1000}}, boundary: {z: {neumann: 0}}",
           "grid: {cells: [64, 128], upper: [1, 2*pi]}, face_diffusion: [x, '1/(x + 0.01)'], boundary: {y: "
           "periodic}",
           // Large islands that are barely held reach down to the coarsest levels.
           "grid: {cells: [160, 160]}, face_diffusion: 'if(sin(9*x)*sin(11*y) > 0.2 and x*y*(1 - x)*(1 - y) > "
           "0.01, 1e6, 1)'",
           // Its first coarse level takes the kernels for large ones.
           "grid: {cells: [700, 600]}, solid: 'sin(90*x)*sin(70*y) > 0.9'",
       }) {
    EXPECT_LE(iterations_for(problem), 25) << problem;
  }
}

TEST_P(RoughStudies, ATinyReactionInClosedRoomsDoesNotUpsetTheCycle) {
  const Report report = run(R"(
problem:
  grid: {cells: [64, 64]}
  solid: abs(hypot(x - 0.5, y - 0.5) - 0.3) < 0.02
  reaction: 1e-12
  source: cos(pi*x)
  boundary: {all: {neumann: 0}}
)");
  EXPECT_EQ(name_of(report.status), "converged");
  EXPECT_EQ(report.sealed_regions, 0);
  EXPECT_LE(report.solves.back().iterations, 15);
}

TEST_P(RoughStudies, OnlyThinLayersTakeEqualCellsFromGeometricMultigrid) {
  const auto choice_for = [&](const std::string& diffusion) {
    return run("problem: {grid: {cells: [64, 64]}, source: 1, diffusion: '" + diffusion + "'}").choice;
  };
  EXPECT_TRUE(mentions(choice_for("if(sin(60*x) + sin(50*y) > 1, 1000, 1)"), {"rough"}));
  EXPECT_FALSE(mentions(choice_for("if(hypot(x - 0.5, y - 0.5) < 0.25, 1000, 1)"), {"rough"}));
  EXPECT_FALSE(mentions(choice_for("exp(5*x*y)"), {"rough"}));
}

TEST_P(RoughStudies, ArraysMayGiveEdgesFacesAndWalls) {
  write_solution(folder() / "edges.npy", {4}, Vector{0, 1, 3, 7});
  write_solution(folder() / "kx.npy", {2, 4}, Vector{1, 1, 1, 1, 2, 2, 0, 2});
  write_solution(folder() / "inlet.npy", {2}, Vector{7, 5});
  write_solution(folder() / "kind.npy", {2, 1}, Vector{1, 0});
  const Report report = run(R"(
problem:
  grid: {cells: [3, 2], edges: {x: {file: $/edges.npy}, y: [0, 1/4, 1]}}
  face_diffusion: [{file: $/kx.npy}, 0]
  boundary:
    x_min: {dirichlet: {file: $/inlet.npy}}
    x_max: {robin: {a: {file: $/kind.npy}, b: y > 0.25}}
output: {solution: $/u.npy}
)");
  EXPECT_EQ(report.sealed_regions, 1);
  EXPECT_LT(max_difference(values_in("u.npy"), {6.5, 5, 2, 5, 5, 0}), 1e-6);

  run("problem: {grid: {cells: [2, 2]}, diffusion: [1, 1e-12], boundary: {x: {dirichlet: {file: "
      "$/inlet.npy}}}}\n"
      "output: {solution: $/u.npy}");
  EXPECT_LT(max_difference(values_in("u.npy"), {7, 7, 5, 5}), 1e-6);
}

TEST_P(RoughStudies, MistakesNameTheKeyAndThePlace) {
  write_solution(folder() / "cells.npy", {16, 16}, Vector(256, 1));
  const auto refused = [&](const std::string& grid, const std::string& rest,
                           std::initializer_list<std::string> parts, const std::string& more = "") {
    return refuses([&] { run("problem: {grid: {cells: [16, 16], " + grid + "}, " + rest + "}\n" + more); },
                   parts);
  };
  EXPECT_TRUE(refused("edges: {y: (s - 0.5)^2}", "", {"problem.grid.edges.y", "rise", "edge 1"}));
  EXPECT_TRUE(refused("edges: {x: [0, 1]}", "", {"problem.grid.edges.x", "2 values", "17 edges"}));
  EXPECT_TRUE(refused("edges: {z: s}", "", {"problem.grid.edges.z", "2D"}));
  EXPECT_TRUE(
      refused("edges: {x: s - 0.5}, coordinates: cylindrical", "", {"problem.grid.coordinates", "-0.5"}));
  EXPECT_TRUE(refused("coordinates: cylindrical", "boundary: {x: periodic}", {"radius", "periodic"}));
  EXPECT_TRUE(
      refused("", "face_diffusion: [1, {file: $/cells.npy}]", {"problem.face_diffusion[1]", "(17, 16)"}));
  EXPECT_TRUE(refused("", "face_diffusion: [0.9 - x, 1]", {"problem.face_diffusion[0]", "face (15, 0)"}));
  EXPECT_TRUE(refused("", "face_diffusion: 1, diffusion: 1", {"problem.face_diffusion", "only one"}));
  EXPECT_TRUE(refused("", "solid: x < 0.5, fixed: {where: x > 0.5}", {"solid and fixed", "no cell"}));
  EXPECT_TRUE(refused("", "solid: x < 0.2, source: sqrt(x - 0.5)", {"problem.source", "cell (3, 0)"}));
  EXPECT_TRUE(refused("", "solid: x < 0.2, diffusion: x - 0.5", {"problem.diffusion", "cell (3, 0)"}));
  EXPECT_TRUE(refused("", "boundary: {x_min: {robin: {a: y < 0.5, b: 0}}}", {"x_min.robin", "cell (0, 8)"}));
  EXPECT_TRUE(refused("", "boundary: {y_max: {neumann: {file: $/cells.npy}}}", {"y_max", "(16,) or (1, 16)"}));
  EXPECT_TRUE(refused("edges: {x: s^2}", "", {".vti", ".vtu"}, "output: {solution: $/u.vti}"));

  const std::string refinement = "refinement: {}";
  EXPECT_TRUE(refused("edges: {x: s^2}", "", {"problem.grid.edges", "refinement"}, refinement));
  EXPECT_TRUE(refused("coordinates: cylindrical", "", {"problem.grid.coordinates", "refinement"}, refinement));
  EXPECT_TRUE(refused("", "solid: x < 0.2", {"problem.solid", "refinement"}, refinement));
  EXPECT_TRUE(refused("", "fixed: {where: x < 0.2}", {"problem.fixed", "refinement"}, refinement));
  EXPECT_TRUE(refused("", "face_diffusion: 1", {"problem.face_diffusion", "refinement"}, refinement));
  EXPECT_TRUE(
      refused("", "boundary: {y: {robin: {a: x, b: 1}}}", {"problem.boundary.y", "refinement"}, refinement));
}

}  // namespace
}  // namespace graphsolve::testing
