#include <fmt/format.h>

#include "tests/api/singular_cases.hpp"
#include "tests/support/pairs.hpp"
#include "tests/support/studies.hpp"

namespace graphsolve::testing {
namespace {

constexpr Count side = 32;

Vector on_cells(const std::function<double(double, double)>& value) {
  Vector values;
  for (Count j = 0; j < side; ++j) {
    for (Count i = 0; i < side; ++i)
      values.push_back(value((static_cast<double>(i) + 0.5) / side, (static_cast<double>(j) + 0.5) / side));
  }
  return values;
}

/// Two insulating layers between a wall at 1 and one at 0. By symmetry u is 1/2 between them.
struct Layers {
  explicit Layers(double contrast)
      : diffusion(on_cells([=](double x, double /*y*/) {
          return std::fabs(std::fabs(x - 0.5) - 0.25) < 0.0625 ? 1 / contrast : 1;
        })) {}

  GridMatrix matrix() const {
    GridMatrix a{{side, side}};
    a.diffusion = diffusion;
    a.boundary = {Boundary::dirichlet(1), Boundary::dirichlet(0), Boundary::neumann(), Boundary::neumann()};
    return a;
  }

  static constexpr Count middle = side * side / 2 + side / 2;
  Vector diffusion;
};

/// Electrodes at −1 and 1, held by a penalty.
struct Electrodes {
  explicit Electrodes(double penalty)
      : reaction(on_cells([=](double x, double y) {
          return std::hypot(std::fabs(x - 0.5) - 0.2, y - 0.5) < 0.06 ? penalty : 0;
        })),
        b(reaction) {
    for (Count n = 0; n < side * side; ++n) b[n] *= n % side < side / 2 ? -1 : 1;
  }

  GridMatrix matrix() const {
    GridMatrix a{{side, side}};
    a.reaction = reaction;
    return a;
  }

  Vector reaction, b;
};

class Misleading : public EmbeddingTest {
 protected:
  static Options usual() { return {.device = device(), .mode = run_options().mode}; }

  /// With the electrodes' cells fixed, which takes them out of the residual.
  static Vector answer_with_fixed_cells() {
    const Electrodes unit(1);
    GridMatrix a{{side, side}};
    a.fixed = {unit.reaction, unit.b};
    Solver solver(a, options());
    return solution_of(solver, Vector(side * side));
  }
};
GS_ON_EVERY_EXECUTOR(Misleading);

TEST_P(Misleading, APenaltyGivesTheRightAnswerOrAWarning) {
  const Vector expected = answer_with_fixed_cells();
  for (const double penalty : {1e10, 1e12, 1e16, 1e30}) {
    const Electrodes problem(penalty);
    Solver solver(problem.matrix(), usual());
    const Solved found = solved(solver, problem.b);
    SCOPED_TRACE(fmt::format("{}: {}", penalty, found.remarks));
    EXPECT_EQ(name_of(found.status), "converged");
    EXPECT_LE(found.relative_residual, 1e-8);
    EXPECT_TRUE(error_in(found.x, expected) < 1e-5 || found.says("problem.fixed"));
    EXPECT_TRUE(penalty > 1e12 || found.remarks.empty());
  }
}

TEST_P(Misleading, ContrastNearTheToleranceIsSolvedWithAnyPreconditioner) {
  const Layers layers(1e8);
  const AssembledGrid assembled(layers.matrix());
  const Vector zero(side * side);
  for (const auto kind : {PreconditionerKind::multigrid, PreconditionerKind::amg, PreconditionerKind::ilu0,
                          PreconditionerKind::jacobi}) {
    Solver on_grid(layers.matrix(), with_pair(usual(), Method::cg, kind));
    const Solved found = solved(on_grid, zero);
    EXPECT_NEAR(found.x[Layers::middle], 0.5, 1e-4) << on_grid.choice();
    EXPECT_EQ(found.remarks, "");
  }
  for (const Method method : {Method::cg, Method::bicgstab, Method::gmres}) {
    Solver on_matrix(arrays_of(assembled.a), with_pair(usual(), method, PreconditionerKind::amg));
    EXPECT_NEAR(solved(on_matrix, assembled.whole(zero)).x[Layers::middle], 0.5, 1e-4) << on_matrix.choice();
  }
}

TEST_P(Misleading, AGuessThatMeetsTheToleranceIsNotTakenForTheAnswer) {
  const Layers layers(1e10);
  Solver solver(layers.matrix(), usual());
  const Solved found =
      solved(solver, Vector(side * side), on_cells([](double x, double /*y*/) { return x < 0.2 ? 1 : 0; }));
  EXPECT_NEAR(found.x[Layers::middle], 0.5, 1e-3);
}

TEST_P(Misleading, ACapturedStepFollowsAContrastThatGrows) {
  Layers layers(10);
  GridOnDevice on_device(device(), layers.matrix());
  Solver solver(on_device.matrix(), usual());
  CapturedStep step(solver, Vector(side * side));
  for (const double contrast : {1e3, 1e8, 1e15, 10.0}) {
    std::ranges::copy(Layers(contrast).diffusion, layers.diffusion.begin());
    on_device.upload();
    const SolveResult result = step.run();
    const bool warns = solver.explain(result).find("rows' scales") != std::string::npos;
    EXPECT_EQ(name_of(result.status), "converged");
    EXPECT_EQ(warns, contrast > 1e12) << contrast;
    EXPECT_TRUE(warns || std::fabs(step.x().download()[Layers::middle] - 0.5) < (contrast < 100 ? 0.01 : 1e-4))
        << contrast;
  }
}

TEST_P(Misleading, OrdinaryContrastCostsNoIteration) {
  const Layers layers(1000);
  Solver solver(layers.matrix(), usual());
  const Solved found = solved(solver, Vector(side * side));
  const Vector history = solver.residual_history();
  EXPECT_EQ(found.remarks, "");
  EXPECT_GT(history.at(history.size() - 2), 1e-8);
}

TEST_P(Misleading, AnIterationCapLeavesAWarning) {
  const Electrodes problem(1e12);
  Options capped = usual();
  capped.max_iterations = 2;
  Solver solver(problem.matrix(), capped);
  const Solved found = solved(solver, problem.b);
  EXPECT_LE(found.iterations, 2);
  EXPECT_TRUE(found.says("rows' scales")) << found.remarks;
}

TEST_P(Misleading, IdentityRowsBesideTinyOnes) {
  const SparseMatrix lattice = random_lattice(16, 1, 1e-12, 0);
  Entries entries;
  Vector b(256);
  for (const MatrixEntry& entry : entries_of(lattice)) {
    const bool is_held = entry.row % 16 == 0;
    if (is_held) b[entry.row] = 3;
    if (!is_held || entry.row == entry.column)
      entries.push_back({entry.row, entry.column, is_held ? 1 : entry.value});
  }
  Solver solver(arrays_of(square(256, entries)), usual());
  EXPECT_LT(error_in(solved(solver, b).x, Vector(256, 3)), 1e-5);
}

TEST_P(Misleading, RowsOfAnyScale) {
  const SparseMatrix even = random_lattice(12, 1);
  Vector scales = random_vector(even.rows, 2);
  for (double& scale : scales) scale = std::pow(10.0, 10 * scale);
  const SparseMatrix a = with_scaled_rows(even, scales);
  const Vector b = random_vector(even.rows);
  Vector scaled_b = b;
  for (Count n = 0; n < even.rows; ++n) scaled_b[n] *= scales[n];
  Solver solver(arrays_of(a), usual());
  const Solved found = solved(solver, scaled_b);
  EXPECT_LT(error_in(found.x, solve_dense(to_dense(even), b)), 1e-5) << found.remarks;
}

TEST_P(Misleading, ValuesThatLoseTheirSymmetryLeadToAnotherChoice) {
  const SparseMatrix symmetric = laplacian(2, 72);
  SparseMatrix flowing = symmetric;
  for (Index row = 1; row < flowing.rows; ++row) {
    flowing.values[flowing.view().find(row, row)] += 1;
    if (row % 72 != 0) flowing.values[flowing.view().find(row, row - 1)] -= 1;
  }
  const Vector b = random_vector(flowing.rows);
  Solver solver(arrays_of(symmetric), usual());
  solver.update_values(flowing.values);
  const Solved found = solved(solver, b);
  EXPECT_EQ(name_of(found.status), "converged");
  EXPECT_LE(relative_residual(flowing, b, found.x), 1e-8);
  EXPECT_NE(solver.choice().find("the matrix is not symmetric"), std::string::npos) << solver.choice();
}

class MisleadingStudy : public StudyTest {};
GS_ON_EVERY_EXECUTOR(MisleadingStudy);

std::string light_shell(const char* reaction) {
  return fmt::format(
      "problem: {{grid: {{cells: [24, 24, 24]}}, source: cos(pi*x)*cos(pi*y), boundary: {{all: {{neumann: "
      "0}}}}, "
      "reaction: {}, diffusion: '1/if(abs(sqrt((x-0.5)^2+(y-0.5)^2+(z-0.5)^2) - 0.35) < 1/24, 1000, 1)'}}\n",
      reaction);
}

TEST_P(MisleadingStudy, AmgSolvesAClosedBoxWithALightShell) {
  const Report report = run(light_shell("0") + "solver: {preconditioner: amg}");
  EXPECT_EQ(name_of(report.status), "converged");
  EXPECT_LE(report.solves.back().iterations, 20);
  EXPECT_TRUE(report.fallbacks.empty());
}

TEST_P(MisleadingStudy, AnFp32CycleThatStallsMovesToFp64) {
  // The box is not sealed, but its coarsest pivot drowns in the rounding of FP32.
  const Report report =
      run(light_shell("1e-12") + "solver: {method: cg, preconditioner: amg, reproducible: true}");
  EXPECT_EQ(name_of(report.status), "converged");
  EXPECT_LE(report.solves.back().iterations, 20);
  ASSERT_EQ(report.fallbacks.size(), 1U);
  EXPECT_NE(report.warnings.at(0).find("now runs in FP64"), std::string::npos);
}

}  // namespace
}  // namespace graphsolve::testing
