#include "graphs/cpu/cpu_executor.hpp"
#include "solver/study/io/matrix_market.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/matrices.hpp"
#include "tests/support/solving.hpp"
#include "tests/support/studies.hpp"

namespace graphsolve::testing {
namespace {

/// The scrambled CPU sums in another order than the plain one, so these tests bite without a GPU too.
class SameBits : public StudyTest {
 protected:
  void expect_same_bits(const std::string& problem, const std::string& solver) {
    SCOPED_TRACE(problem + " / " + solver);
    const Config config =
        config_of(problem, "solver: {reproducible: true, max_iterations: 40, " + solver + "}");
    const Solution expected = solve_on(*make_cpu_executor({.threads = 1}), config);
    const Solution found = solve_on(executor(), config);
    EXPECT_GT(expected.iterations, 3);
    EXPECT_EQ(found.history, expected.history);
    EXPECT_TRUE(found.x == expected.x);
  }

  std::string problem_with(const SparseMatrix& a) const {
    write_file(folder() / "a.mtx", [&](std::ostream& out) { write_matrix_market(out, a); });
    write_solution(folder() / "b.npy", {a.rows}, random_vector(a.rows));
    return fmt::format("matrix: {0}/a.mtx, rhs: {0}/b.npy", folder().path().string());
  }

 private:
  static Solution solve_on(Executor& executor, const Config& config) {
    const auto problem = load_problem(executor, config);
    problem->reset_solution();
    LinearSolver solver(executor, run_options());
    problem->hand_operator_to(solver, config.solver, 1);
    const SolveResult result = solver.solve(problem->b(), problem->x());
    return {result, to_host(executor, problem->x()), solver.residual_history()};
  }
};
GS_ON_EVERY_EXECUTOR(SameBits);

TEST_P(SameBits, OnRoughGrids) {
  for (const char* problem :
       {"grid: {cells: [131, 97], edges: {y: s + s^2}}, source: x^2, solid: 'sin(40*x)*sin(30*y) + x*y > 0.6', "
        "boundary: {all: {neumann: 0}, x: periodic}",
        "grid: {cells: [23, 29, 19], coordinates: cylindrical}, source: x + y*z, fixed: {where: z > 0.8, "
        "value: x}"}) {
    for (const char* solver : {"method: auto", "method: gmres, precision: double"})
      expect_same_bits(problem, solver);
  }
}

// A GPU takes the finest level in two legs, whose threads hold 2 x 2 x 2 cells, and skips runs of solid ones.
TEST_P(SameBits, OnRoughGridsOfAnyShape) {
  const std::string rough =
      ", source: 1 + x*y, solid: 'sin(19*x)*sin(13*y) > 0.7', face_diffusion: 'if(sin(31*x + 17*y) > 0.5, "
      "1000, 1)'";
  for (const char* grid :
       {"[301, 77]}", "[300, 2]}", "[540, 38]}, boundary: {y: periodic}", "[7, 1, 5]}", "[1, 33, 2]}",
        "[2, 2, 6]}, boundary: {x: periodic, y: periodic}",
        "[34, 21, 18]}, boundary: {x: periodic, z: periodic}", "[12, 15, 9]}, boundary: {y: periodic}",
        "[270, 36, 5]}, boundary: {x: periodic, y: periodic}"})
    expect_same_bits(std::string("grid: {cells: ") + grid + rough, "method: auto");
  expect_same_bits(
      "grid: {cells: [37, 40, 43]}, source: z, face_diffusion: 'if(sin(19*x)*sin(23*y)*sin(29*z) > 0.2, 1000, "
      "1)'",
      "method: auto");
  expect_same_bits("grid: {cells: [1001]}, source: x, face_diffusion: 1 + x", "method: auto");
}

// The last block of such an axis is one cell thick, and adjoins the first. Long axes are cut into several
// boxes.
TEST_P(SameBits, OnRoughGridsWithOddPeriodicAxes) {
  for (const char* grid :
       {"[9, 7]}, boundary: {x: periodic}", "[541, 37]}, boundary: {x: periodic, y: periodic}",
        "[40, 33]}, boundary: {y: periodic}", "[3, 3, 6]}, boundary: {x: periodic, y: periodic}",
        "[34, 21, 18]}, boundary: {y: periodic}", "[12, 14, 9]}, boundary: {z: periodic}",
        "[131, 45, 7]}, boundary: {x: periodic, y: periodic, z: periodic}",
        "[75, 67, 55]}, boundary: {x: periodic, y: periodic, z: periodic}"}) {
    expect_same_bits(std::string("grid: {cells: ") + grid +
                         ", source: 1 + x*y, reaction: 1, solid: 'sin(19*x)*sin(13*y) > 0.7', "
                         "face_diffusion: 'if(sin(31*x + 17*y) > 0.5, 1000, 1)'",
                     "rtol: 1e-5");
  }
}

// A coarse level of so many nodes has kernels of its own.
TEST_P(SameBits, OnALargeRoughGrid) {
  expect_same_bits(
      "grid: {cells: [700, 600]}, source: x, face_diffusion: 'if(sin(90*x)*sin(70*y) > 0.5, 1000, 1)'",
      "rtol: 1e-3");
}

TEST_P(SameBits, OnGrids) {
  const char* singular_with_a_jump =
      "grid: {cells: [90, 70]}, source: x^2, diffusion: 'if(x + y < 0.7, 1000, 1 + x)', "
      "boundary: {all: {neumann: 0}, x: periodic}";
  for (const char* problem :
       {"grid: {cells: [9001]}, source: x", "grid: {cells: [131, 77]}, source: x*y - 0.3",
        "grid: {cells: [23, 29, 19]}, source: x + y*z, reaction: 2", singular_with_a_jump,
        "grid: {cells: [20, 21, 22]}, source: z, diffusion: [1 + x, 30, 1 + y*z], reaction: x"}) {
    for (const char* solver :
         {"method: cg", "precision: double", "method: multigrid", "method: jacobi", "preconditioner: none",
          "preconditioner: chebyshev", "method: bicgstab", "method: gmres, restart: 5"})
      expect_same_bits(problem, solver);
  }
}

TEST_P(SameBits, OnMatrices) {
  for (const SparseMatrix& a : {shuffled_matrix(laplacian(3, 20)), laplacian(2, 80, 0)}) {
    const std::string problem = problem_with(a);
    for (const char* solver :
         {"preconditioner: amg", "precision: double", "preconditioner: ilu0", "method: jacobi"})
      expect_same_bits(problem, solver);
  }
  const std::string flow = problem_with(swirl(70, 5));
  for (const std::string method : {"bicgstab", "gmres"}) {
    for (const char* preconditioner : {"amg", "ilu0", "jacobi"})
      expect_same_bits(flow, fmt::format("method: {}, preconditioner: {}", method, preconditioner));
  }
}

TEST_P(SameBits, OnAMatrixThatIsReordered) {
  expect_same_bits(problem_with(shuffled_matrix(laplacian(2, 320))), "rtol: 1e-4");
}

TEST_P(SameBits, WhereCusparseWouldBeChosen) {
  Entries entries = entries_of(laplacian(2, 70));
  for (Index row = 1; row < 600; ++row) connect(entries, 0, row, 0.01);
  const std::string problem = problem_with(square(4900, entries));
  expect_same_bits(problem, "preconditioner: amg");
  const std::string yaml = "problem: {" + problem + "}\nsolver: {reproducible: true}\n";
  EXPECT_EQ(run(yaml).spmv, "fused");
  EXPECT_TRUE(refuses([&] { run(yaml + "execution: {spmv: cusparse}"); }, {"spmv", "reproducible"}));
}

TEST_P(SameBits, InWholeRunsWithTimeStepsAndRefinement) {
  const std::string start =
      "solver: {reproducible: true}\nproblem: {grid: {cells: [64, 64]}, source: 1/(0.001 + (x - 0.3)^2 + (y - "
      "0.6)^2)}\n";
  for (const char* more : {"time: {end: 0.01, step: 0.002}", "refinement: {tolerance: 3e-4}"}) {
    const Report report = run_verified(start + more);
    EXPECT_GT(report.solves.size(), 1U);
    EXPECT_EQ(report.verification.value_or(Verification{.max_difference = 1}).max_difference, 0) << more;
  }
}

}  // namespace
}  // namespace graphsolve::testing
