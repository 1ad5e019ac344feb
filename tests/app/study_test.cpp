#include "solver/study/io/matrix_market.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/matrices.hpp"
#include "tests/support/studies.hpp"

namespace graphsolve::testing {
namespace {

using Studies = StudyTest;
GS_ON_EVERY_EXECUTOR(Studies);

TEST_P(Studies, ASweepPatchesOneGraphAndMatchesFreshSolves) {
  std::string values;
  for (int k = 1; k <= 20; ++k) values += fmt::format("{}, ", 0.37 * k * k);
  for (const auto& [diffusion, preconditioner] : {std::pair("k", "none"),
                                                  {"k", "auto"},
                                                  {"k", "multigrid"},
                                                  {"1 + k*x", "multigrid"},
                                                  {"1 + k*x", "auto"}}) {
    const std::string base = fmt::format(
        "problem: {{grid: {{cells: [40, 40]}}, diffusion: {}, source: x*y}}\nsolver: {{preconditioner: {}}}\n",
        diffusion, preconditioner);
    const Report report =
        run(base + "output: {solution: $/u.npy, every: 1}\nsweep: {parameters.k: [" + values + "]}");
    ASSERT_EQ(report.solves.size(), 20U);
    EXPECT_EQ(report.graph.updates, 19 * report.graph.instantiations);
    if (GetParam().name == "gpu_loop") {
      EXPECT_EQ(report.graph.instantiations, 1);
      EXPECT_EQ(report.graph.launches, 20);
    }
    for (int k = 1; k <= 20; ++k) {
      run(base + fmt::format("output: {{solution: $/fresh.npy}}\nparameters: {{k: {}}}", 0.37 * k * k));
      EXPECT_TRUE(values_in("fresh.npy") == values_in(fmt::format("u_{:04}.npy", k))) << diffusion << k;
    }
  }
}

TEST_P(Studies, ASweepMayChangeAnythingAndReportsTheFirstFailure) {
  const Report report = run(
      "problem: {grid: {cells: [4]}, source: x}\nsweep: {solver.max_iterations: [0, 9999], solver.method: [cg, "
      "jacobi, multigrid],"
      "problem.grid.cells: [[9], [5, 6, 7]], problem.diffusion: [1, 1 + x], execution.check_every: [1, 4]}");
  EXPECT_EQ(report.status, Status::max_iterations);
  ASSERT_EQ(report.solves.size(), 48U);
  for (std::size_t n = 0; n < 48; ++n)
    EXPECT_EQ(report.solves[n].status, n < 24 ? Status::max_iterations : Status::converged);
  EXPECT_EQ(report.unknowns, 210);
}

TEST_P(Studies, VerifyAgreesAndRepeatsStartAfresh) {
  const std::string yaml = "problem: {grid: {cells: [50, 60]}, source: exp(x)*y, diffusion: 1 + x}";
  const Report report = run_verified(yaml, {.repeat = 3});
  EXPECT_EQ(report.residual_history, run(yaml).residual_history);
  EXPECT_EQ(report.solves.size(), 1U);
  EXPECT_LT(report.verification.value_or(Verification{.relative_difference = 1}).relative_difference, 1e-10);
}

TEST_P(Studies, VerifyReportsTheDifferenceFromThePlainCpu) {
  // Plain CG, stopped early, lets the order of its sums show in x.
  const std::string yaml =
      "problem: {grid: {cells: [50, 60]}, source: exp(x)*y, diffusion: 1 + x}\n"
      "solver: {preconditioner: none, rtol: 1e-4}\noutput: {solution: $/u.npy}";
  const Report report = run_verified(yaml);
  const Vector ours = values_in("u.npy");

  test_hooks::scramble_chosen_cpus = false;
  ConfigFile on_cpu = file_of(yaml);
  on_cpu.set("execution.device=cpu");
  const Report reference = run_study(on_cpu);
  const Vector theirs = values_in("u.npy");
  double distance = 0;
  double size = 0;
  for (std::size_t n = 0; n < theirs.size(); ++n) {
    distance = std::hypot(distance, ours.at(n) - theirs[n]);
    size = std::hypot(size, theirs[n]);
  }

  const Verification found = report.verification.value_or(Verification{.max_difference = -1});
  EXPECT_EQ(found.max_difference > 0, GetParam().scrambled || GetParam().gpu);
  EXPECT_EQ(found.max_difference, max_difference(ours, theirs));
  EXPECT_NEAR(found.relative_difference, distance / size, 1e-9 * distance / size);
  EXPECT_EQ(found.iterations, reference.solves.back().iterations);
  EXPECT_EQ(found.status, Status::converged);
}

TEST_P(Studies, TheDumpedSystemSolvesToTheSameAnswer) {
  for (const std::string boundary : {"{dirichlet: x}", "{neumann: x}"}) {
    run("problem: {grid: {cells: [7, 9]}, source: y, diffusion: 1 + x, boundary: {all: " + boundary +
        "}}\n"
        "solver: {rtol: 1e-12}\noutput: {solution: $/u.npy, system: $/dump/}");
    ConfigFile dumped = on_this_executor(ConfigFile::load(folder() / "dump/config.yaml"));
    dumped.set_text("output.solution", folder() / "x.npy", "test");
    EXPECT_EQ(run_study(dumped).nonzeros, 5 * 63 - 2 * 7 - 2 * 9);
    EXPECT_LT(max_difference(values_in("x.npy"), values_in("u.npy")), 1e-10);
  }
}

TEST_P(Studies, EachColumnIsASolve) {
  folder().write("a.mtx", "%%MatrixMarket matrix array real general\n2 2\n2\n0\n1\n4\n");
  folder().write("b.mtx", "%%MatrixMarket matrix array real general\n2 3\n2\n0\n4\n8\n0\n0\n");
  const Report report = run("problem: {matrix: $/a.mtx, rhs: $/b.mtx}\noutput: {solution: $/x.npy}");
  ASSERT_EQ(report.solves.size(), 3U);
  EXPECT_EQ(report.solves.back().column, 3);
  EXPECT_LT(max_difference(values_in("x.npy"), {1, 1, 0, 0, 2, 0}), 1e-7);
  EXPECT_EQ(report.graph.instantiations, run("problem: {matrix: $/a.mtx}").graph.instantiations);
}

TEST_P(Studies, TheReportGivesTheChoiceAndWhatFailedBeforeIt) {
  Entries helmholtz = entries_of(laplacian(2, 20));
  for (Index row = 0; row < 400; ++row) helmholtz.push_back({row, row, -0.3});
  write_file(folder() / "a.mtx", [&](std::ostream& out) { write_matrix_market(out, square(400, helmholtz)); });
  const Report report = run("problem: {matrix: $/a.mtx}\nsolver: {preconditioner: amg}");
  EXPECT_EQ(report.status, Status::converged);
  EXPECT_EQ(report.method, "gmres");
  EXPECT_EQ(report.fallbacks.at(0).method, "cg");
  EXPECT_TRUE(mentions(report.to_json(), {"\"choice\": \"cg with amg ended with", "\"fallbacks\""}));
}

TEST_P(Studies, NearNullVectorsComeFromAFile) {
  write_file(folder() / "a.mtx", [](std::ostream& out) { write_matrix_market(out, truss(24)); });
  write_solution(folder() / "modes.npy", {truss(24).rows}, rigid_body_modes(24));
  const std::string start = "problem: {matrix: $/a.mtx}\nsolver: {preconditioner: {type: amg, ";
  const Report report = run(start + "block_size: 2, near_null: $/modes.npy}}");
  EXPECT_LT(report.solves.back().iterations, run(start + "block_size: 2}}").solves.back().iterations);
  EXPECT_EQ(report.hierarchy.at(1).rows % 3, 0);
  EXPECT_TRUE(refuses([&] { run(start + "block_size: 5}}"); }, {"block_size", "1152"}));
  EXPECT_TRUE(refuses([&] { run(start + "degree: 2}}"); }, {"degree"}));
}

TEST_P(Studies, FieldsComeFromFilesInNumPysOrder) {
  write_solution(folder() / "k.npy", {2, 3}, Vector{4, 5, 6, 7, 8, 9});
  const std::string start = "problem: {grid: {cells: [3, 2], upper: [3, 2]}, ";
  run(start +
      "diffusion: {file: $/k.npy}, source: {file: $/k.npy}, reaction: {file: $/k.npy}}\noutput: {solution: "
      "$/a.npy}");
  run(start + "diffusion: &k 2 + x + 3*y, source: *k, reaction: *k}\noutput: {solution: $/b.npy}");
  EXPECT_EQ(values_in("a.npy"), values_in("b.npy"));
  write_solution(folder() / "k.npy", {2, 3}, Vector{1, 1, 1, 1, -1, 1});
  EXPECT_TRUE(refuses([&] { run(start + "diffusion: {file: $/k.npy}}"); }, {"problem.diffusion", "cell 1, 1"}));
  EXPECT_TRUE(refuses([&] { run(start + "source: {file: $/k.npy}}\noutput: {solution: $/k.npy}"); },
                      {"overwrite an input"}));
}

TEST_P(Studies, ARunRestartsFromItsSavedSolution) {
  const std::string base =
      "problem: {grid: {cells: [16, 16]}, source: sin(20*t), diffusion: 1 + t*x}\nsolver: {rtol: 1e-12}\n";
  const Report whole =
      run(base + "time: {initial: x*y, end: 0.1, step: 0.01}\noutput: {solution: $/whole.npy, every: 4}");
  EXPECT_EQ(whole.solves.size(), 10U);
  EXPECT_EQ(whole.files_written.size(), 3U);
  run(base +
      "time: {initial: {file: $/whole_000004.npy}, start: 0.04, end: 0.1, step: 0.01}\noutput: {solution: "
      "$/rest.npy}");
  EXPECT_LT(max_difference(values_in("whole.npy"), values_in("rest.npy")), 1e-11);
}

TEST_P(Studies, AFieldThatTurnsBadLateLosesNothing) {
  const std::string base = "problem: {grid: {cells: [8]}, source: 1, diffusion: 0.35 - t}\n";
  EXPECT_TRUE(
      refuses([&] { run(base + "time: {end: 1, step: 0.1}\noutput: {solution: $/u.npy, report: $/r.json}"); },
              {"problem.diffusion", "t = 0.4"}));
  run(base + "time: {end: 0.3, step: 0.1}\noutput: {solution: $/good.npy}");
  EXPECT_LT(max_difference(values_in("u.npy"), values_in("good.npy")), 1e-14);
  EXPECT_TRUE(mentions(read_file(folder() / "r.json"), {"\"status\": \"interrupted\""}));
}

TEST_P(Studies, TheMemoryEstimateIsClose) {
  for (const std::string rest :
       {"}", ", exact: 0}\nsolver: {method: jacobi, max_iterations: 1}", ", diffusion: 1 + x, reaction: y}",
        ", diffusion: [1, 1e4, 1]}\nsolver: {precision: double}\ntime: {end: 1, step: 1}"}) {
    ConfigFile file = file_of("problem: {grid: {cells: [40, 40, 40]}" + rest);
    const double ratio =
        static_cast<double>(check_study(file).memory_bytes) / static_cast<double>(run_study(file).memory_bytes);
    EXPECT_GT(ratio, 0.95) << rest;
    // A check does not start the GPU, whose transform holds a third of a vector less.
    EXPECT_LT(ratio, GetParam().gpu ? 1.1 : 1.05) << rest;
  }
}

TEST_P(Studies, ExpectationsHoldForEverySolve) {
  const std::string base =
      "problem: {grid: {cells: [8]}, source: k, exact: 0}\nsweep: {parameters.k: [8, 0]}\nexpect: ";
  const auto missed = [&](const std::string& expect) {
    return run(base + expect).missed_expectations.value_or(std::vector<std::string>(9)).size();
  };
  EXPECT_EQ(missed("{status: converged, max_iterations: 8, max_error: 1.01}"), 0U);
  EXPECT_EQ(missed("{status: diverged, max_iterations: 0, max_error: 0.9}"), 3U);
  EXPECT_EQ(missed("{max_error: 5}\nsolver: {max_iterations: 0}"), 1U);
}

}  // namespace
}  // namespace graphsolve::testing
