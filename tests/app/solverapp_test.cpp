#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include "graphs/cuda/gpu.hpp"
#include "solver/engine/option_rules.hpp"
#include "solver/study/io/npy.hpp"
#include "tests/support/executors.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/test_files.hpp"

namespace graphsolve::testing {
namespace {

using Json = nlohmann::json;

struct Outcome {
  int code;
  std::string out, err;
};

/// The real programs, run through a shell in a folder of their own.
class Shell : public TemporaryFolder {
 public:
  Shell() { write("in/c.yaml", "problem:\n  grid: {cells: [12, 10]}\n  source: x\n  exact: 0\n"); }

  Outcome run(const std::string& command) const {
    const Path programs = configured_path("GRAPHSOLVE_PROGRAMS", GRAPHSOLVE_PROGRAMS);
    const std::string line = fmt::format("cd '{}' && PATH='{}':$PATH && ({}) >out 2>err", path().string(),
                                         programs.string(), command);
    const int status =
        std::system(line.c_str());  // NOLINT(bugprone-command-processor): the test is of a shell's view
    return {WEXITSTATUS(status), read_file(*this / "out"), read_file(*this / "err")};
  }
  Outcome solve(const std::string& options) const {
    return run("solverapp --config in/c.yaml --set execution.device=cpu " + options);
  }
};

class SolverApp : public ExecutorTest {
 protected:
  static std::string command() {
    return fmt::format("solverapp --config in/c.yaml --set execution.device={} --set execution.mode={} ",
                       GetParam().gpu ? "gpu" : "cpu", name_in(mode_names, run_options().mode));
  }
};
GS_ON_EVERY_EXECUTOR(SolverApp);

TEST_P(SolverApp, TheReportIsAllThatGoesToStandardOutput) {
  const Outcome outcome = Shell().run(command() + "--report -");
  EXPECT_EQ(outcome.code, 0);
  const Json report = Json::parse(outcome.out);
  EXPECT_EQ(report["format"], 1);
  EXPECT_EQ(report["status"], "converged");
  EXPECT_EQ(report["device"], GetParam().gpu ? "gpu" : "cpu");
  EXPECT_EQ(report["method"], "richardson");
  EXPECT_EQ(report["preconditioner"], "transform");
  EXPECT_EQ(report["unknowns"], 120);
  EXPECT_EQ(report["residual_history"].size(), report["iterations"].get<std::size_t>() + 1);
  EXPECT_LE(report["relative_residual"], 1e-8);
  EXPECT_GT(report["error"]["max"], report["error"]["l2"]);
  EXPECT_GT(report["time_ms"]["total"], report["time_ms"]["solve"]);
  EXPECT_EQ(report.contains("graph"), GetParam().gpu);
  EXPECT_FALSE(report.contains("nonzeros") || report.contains("solves"));
}

TEST_P(SolverApp, CtrlCKeepsTheOutputs) {
  const Shell shell;
  // The first point's snapshot shows that the program is running; the second point would take hours.
  const Outcome outcome = shell.run(
      command() +
      "--set solver.method=jacobi --set solver.relaxation=1e-9 --set solver.max_iterations=1e11 "
      "--set 'sweep.solver.rtol=[10, 1e-8]' "
      "--set output.solution=u.npy --set output.every=1 --report r.json & "
      "for n in $(seq 1200); do [ -e u_0001.npy ] && break; sleep 0.05; done; sleep 0.2; kill -INT $!; wait "
      "$!");
  EXPECT_EQ(outcome.code, 130);
  EXPECT_EQ(Json::parse(read_file(shell / "r.json"))["status"], "interrupted");
  EXPECT_EQ(parse_npy(read_file(shell / "u.npy"), "").shape, (Shape{10, 12}));
}

TEST(CommandLine, CtrlCInALongSetUpKeepsThePointBeforeIt) {
  const Shell shell;
  const Outcome outcome = shell.solve(
      "--set solver.preconditioner=amg --set 'sweep.problem.grid.cells=[[12, 10], [2000, 2000]]' "
      "--set output.solution=u.npy --set output.every=1 --report r.json & "
      "for n in $(seq 1200); do [ -e u_0001.npy ] && break; sleep 0.05; done; sleep 0.2; kill -INT $!; wait "
      "$!");
  EXPECT_EQ(outcome.code, 130);
  const Json report = Json::parse(read_file(shell / "r.json"));
  EXPECT_EQ(report["status"], "interrupted");
  EXPECT_EQ(report["unknowns"], 120);
  EXPECT_EQ(read_file(shell / "u.npy"), read_file(shell / "u_0001.npy"));
}

TEST(CommandLine, ExitCodesFollowTheOutcome) {
  const Shell shell;
  const Outcome capped = shell.solve(
      "--set solver.preconditioner=multigrid --set solver.max_iterations=1 --set output.solution=u.mtx "
      "--quiet");
  EXPECT_EQ(capped.code, 1);
  EXPECT_EQ(capped.out, "");
  EXPECT_TRUE(mentions(capped.err, {"warning: max_iterations after 1"}));
  EXPECT_TRUE(std::filesystem::exists(shell / "u.mtx"));
  const Outcome floor = shell.solve("--set solver.rtol=1e-30");
  EXPECT_EQ(floor.code, 0);
  EXPECT_TRUE(mentions(floor.err, {"rounding_limit", "floor of about"}));
  EXPECT_EQ(shell
                .solve("--set solver.preconditioner=multigrid --set solver.max_iterations=1 --set "
                       "expect.status=max_iterations")
                .code,
            0);
  EXPECT_EQ(shell.solve("--set expect.max_error=1e-9").code, 1);
  for (const char* bad :
       {"--set solver.rtol=fast", "--frobnicate", "--repeat 0", "--set problem.diffusion=x-1 --check"}) {
    EXPECT_EQ(shell.solve(bad).code, 2) << bad;
  }
  EXPECT_EQ(shell.run("solverapp").code, 2);
  EXPECT_EQ(shell.run("solverapp --config absent.yaml").code, 2);
  EXPECT_EQ(shell.solve("--report in/c.yaml/r.json").code, 3);
  EXPECT_EQ(shell.solve("--set execution.device=gpu:999").code, 3);
}

TEST(CommandLine, PathsAreRelativeToTheirSource) {
  const Shell shell;
  shell.write("in/a.mtx", "%%MatrixMarket matrix array real general\n1 1\n4\n");
  shell.write("in/m.yaml", "problem: {matrix: a.mtx}\noutput: {solution: x.npy}\n");
  shell.write("b.txt", "2\n");
  for (const char* options : {"--config in/m.yaml --set problem.rhs=b.txt",
                              "--matrix in/a.mtx --rhs b.txt --set output.solution=x.npy"}) {
    EXPECT_EQ(shell.run(std::string("rm -f x.npy; solverapp ") + options).code, 0);
    EXPECT_EQ(parse_npy(read_file(shell / "x.npy"), "").values, std::vector{0.5});
  }
}

TEST(CommandLine, CtrlCEndsAReadThatWouldNeverFinish) {
  // Opening the pipe for writing returns once solverapp has opened it for reading.
  EXPECT_EQ(Shell().run("mkfifo a.mtx; solverapp --matrix a.mtx & exec 3>a.mtx; kill -INT $!; wait $!").code,
            130);
}

TEST(CommandLine, AFileAsPeopleSaveItGivesTheBitsOfACleanOne) {
  const Shell shell;
  shell.write(
      "clean.yaml",
      "problem:\n  grid: {cells: [10, 20]}\n  source: x\n  boundary: {x: {dirichlet: 1}, y: {dirichlet: 1}}\n"
      "solver: {method: cg, rtol: 1e-9, max_iterations: 1000000, reproducible: true}\noutput: {solution: "
      "clean.npy}\n");
  shell.write("mes données/解 1.yaml",
              "\xEF\xBB\xBFproblem:\r\n  grid: {cells: ['10', 2E1]}\r\n  source:\tx\r\n  boundary:\r\n"
              "    x: &wall {Dirichlet: \"1\"}\r\n    y: *wall\r\nsolver:\r\n  <<: {method: CG, rtol: "
              "1d-9}\r\n  max_iterations: 1e6\r\n"
              "  reproducible: Yes\r\noutput: {solution: résultats/ü 1.NPY}\r\n");
  EXPECT_EQ(shell
                .run("solverapp --config clean.yaml && solverapp --config 'mes données/解 1.yaml' && cmp "
                     "clean.npy 'résultats/ü 1.NPY'")
                .code,
            0);
}

TEST(CommandLine, SolvesAPackedAmgxFileWithItsOwnRightHandSide) {
  const Shell shell;
  shell.write("a.mtx",
              "%%MatrixMarket matrix coordinate real general\n%%AMGX rhs\n2 2 2\n1 1 4\n2 2 2\n2\n6\n");
  EXPECT_EQ(shell.run("gzip a.mtx && solverapp --matrix a.mtx.gz --set output.solution=x.npy").code, 0);
  EXPECT_EQ(parse_npy(read_file(shell / "x.npy"), "").values, (std::vector{0.5, 3.0}));
}

TEST(CommandLine, AFullDiskKeepsTheEarlierFile) {
  const Shell shell;
  shell.write("u.npy", "earlier");
  const Outcome outcome = shell.run(
      "trap '' XFSZ; ulimit -f 1; solverapp --config in/c.yaml --set execution.device=cpu --set "
      "output.solution=u.npy");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_TRUE(mentions(outcome.err, {"cannot write u.npy: File too large"}));
  EXPECT_EQ(read_file(shell / "u.npy"), "earlier");
  EXPECT_EQ(shell.run("ls -A | grep partial").out, "");
}

TEST(CommandLine, OnlyTheStartingFieldMayBeOverwritten) {
  const Shell shell;
  ASSERT_EQ(shell.solve("--set 'output.solution=[u.npy, u_0002.npy]'").code, 0);
  const std::string restart = "--set output.solution=u.npy --set problem.initial_guess.file=u.npy ";
  EXPECT_EQ(shell.solve(restart).code, 0);
  EXPECT_TRUE(mentions(shell.solve(restart + "--set problem.exact.file=u.npy").err,
                       {"would overwrite an input (problem.exact.file)"}));
  EXPECT_TRUE(mentions(
      shell
          .solve(restart +
                 "--set problem.source.file=./u_0002.npy --set output.every=1 --set 'sweep.solver.rtol=[1, 2]'")
          .err,
      {"a snapshot could overwrite"}));
  EXPECT_EQ(shell.solve("--report in/../in/c.yaml").code, 2);
  EXPECT_TRUE(mentions(shell.solve("--check --report " + std::string(300, 'r')).err, {"name too long"}));
}

TEST(CommandLine, CheckPrintsAConfigurationThatRunsAndSolvesNothing) {
  const Shell shell;
  const Outcome checked = shell.solve("--check --set output.solution=u.npy");
  EXPECT_TRUE(mentions(checked.out, {"max_iterations: 10000", "upper: [1, 1]", "# memory estimate"}));
  EXPECT_FALSE(std::filesystem::exists(shell / "u.npy"));
  shell.write("full.yaml", checked.out);
  EXPECT_TRUE(mentions(shell.run("solverapp --config full.yaml").out, {"12 x 10 grid", "converged", "u.npy"}));
}

TEST(CommandLine, DescribesItselfAndTheGraph) {
  const Shell shell;
  EXPECT_TRUE(mentions(shell.run("solverapp --help").out, {"--dump-graph", "Examples"}));
  EXPECT_TRUE(mentions(shell.run("solverapp --version").out, {"solverapp 0."}));
  EXPECT_TRUE(mentions(shell.run("solverapp --devices").out, {"cpu"}));
  const GpuSurvey survey = survey_gpus();
  EXPECT_TRUE(
      mentions(shell.run("solverapp --config in/c.yaml --set solver.method=multigrid --dump-graph g.dot").out,
               {survey.gpus.empty() ? survey.why_none.substr(0, 20) : survey.gpus[0].name}));
  EXPECT_TRUE(mentions(read_file(shell / "g.dot"), {"digraph", "while", "q = Ap", "coarse levels"}));
}

TEST(CommandLine, ValuesThatAreNotFiniteAreNull) {
  const Json report = Json::parse(Shell().solve("--set problem.initial_guess=1e308*x --report -").out);
  EXPECT_EQ(report["status"], "not_finite");
  EXPECT_TRUE(report["relative_residual"].is_null());
}

TEST(SolverBench, PrintsItsTablesAsJson) {
  const Json report = Json::parse(Shell().run("solverbench --json --repeat 1 --max-cells 32768").out);
  EXPECT_GT(report["copy_gb_per_s"], 0);
  EXPECT_EQ(report["tables"]["cg"]["rows"][0]["case"], "64^2");
  EXPECT_EQ(report["tables"]["cg"]["rows"][0].contains("library_graph"), !survey_gpus().gpus.empty());
  EXPECT_LE(report["tables"]["multigrid"]["rows"][0]["residual"], 1e-8);
  EXPECT_LE(report["tables"]["multigrid"]["rows"][0]["bytes_per_cell"], 80);
  ASSERT_EQ(report["tables"]["rough"]["rows"].size(), 6U);
  for (const char* table : {"rough", "moving"}) {
    for (const Json& row : report["tables"][table]["rows"]) {
      const std::string label = row["case"];
      EXPECT_LE(row["iterations"], label.starts_with("sp") ? 14 : 22) << table << ' ' << label;
    }
  }
}

}  // namespace
}  // namespace graphsolve::testing
