#include "tests/support/expect_error.hpp"
#include "tests/support/studies.hpp"

namespace graphsolve::testing {
namespace {

class TransformStudies : public StudyTest {
 protected:
  /// Runs with `auto`, which must take the transform, and with multigrid.
  void expect_the_answer_of_multigrid(const std::string& yaml) const {
    const Report report = run(yaml + "\noutput: {solution: $/direct.npy, system: $/system}");
    EXPECT_EQ(report.method, "richardson");
    EXPECT_EQ(report.preconditioner, "transform");
    run(yaml + "\nsolver: {preconditioner: multigrid, rtol: 1e-12}\noutput: {solution: $/iterated.npy}");
    const Vector expected = values_in("iterated.npy");
    EXPECT_LT(max_difference(values_in("direct.npy"), expected),
              1e-8 * max_difference(expected, Vector(expected.size())));
  }
};
GS_ON_EVERY_EXECUTOR(TransformStudies);

TEST_P(TransformStudies, AFormulaOfOneCoordinateDescribesLayers) {
  for (const char* axis : {"x", "y", "z"}) {
    expect_the_answer_of_multigrid(fmt::format(R"(
problem:
  grid: {{cells: [12, 10, 9]}}
  diffusion: if({0} < 0.4, 100, 1)
  reaction: 3*{0}
  source: x*y + z
  boundary: {{all: {{neumann: 0}}, x_max: {{dirichlet: y}}}})",
                                               axis));
  }
}

TEST_P(TransformStudies, ClosedFacesBetweenLayersMakeSealedRegions) {
  expect_the_answer_of_multigrid(R"(
problem:
  grid: {cells: [8, 40]}
  face_diffusion: [1 + y, 2*(abs(y - 0.5) > 0.01)]
  source: sin(5*x) + y
  boundary: {all: {neumann: 0}})");
}

TEST_P(TransformStudies, TimeStepsOfChangingSizeFollowAStretchedCylinder) {
  for (const char* diffusion : {"2", "1 + t"}) {
    expect_the_answer_of_multigrid(fmt::format(R"(
problem:
  grid: {{cells: [9, 8, 7], coordinates: cylindrical, upper: [1, 2*pi, 1], edges: {{z: s^2}}}}
  diffusion: {}
  source: x*cos(y)
  boundary: {{all: {{dirichlet: t*z}}, y: periodic}}
time: {{end: 0.1, step: 0.01 + t/3, scheme: crank_nicolson}})",
                                               diffusion));
  }
}

TEST_P(TransformStudies, OtherProblemsAreRefusedWithTheCause) {
  const auto refused = [&](const std::string& yaml, std::initializer_list<std::string> parts) {
    return refuses([&] { run(yaml + "\nsolver: {preconditioner: transform}"); }, parts);
  };
  EXPECT_TRUE(refused("problem: {grid: {cells: [8, 8]}, diffusion: 1 + x*y}", {"separable", "diffusion"}));
  EXPECT_TRUE(refused("problem: {grid: {cells: [8, 8]}, solid: x < 0.2}", {"separable", "solid"}));
  EXPECT_TRUE(refused("problem: {grid: {cells: [16, 16]}}\nrefinement: {tolerance: 1e-3}",
                      {"separable", "refinement"}));
  EXPECT_EQ(run("problem: {grid: {cells: [8, 8]}, diffusion: 1 + x*y}").preconditioner, "multigrid");
}

}  // namespace
}  // namespace graphsolve::testing
