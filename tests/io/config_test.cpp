#include "solver/engine/method_choice.hpp"
#include "solver/study/config/config_file.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/test_files.hpp"

namespace graphsolve::testing {
namespace {

ConfigFile with_grid(const std::string& rest) {
  return ConfigFile::from_text("problem:\n  grid: {cells: [4, 4]}\n" + rest, "c.yaml");
}

TEST(Config, HasTheDocumentedDefaults) {
  const Config config = with_grid("").point(0);
  EXPECT_EQ(Attempt{config.solver}.criteria(), (StoppingCriteria{1e-8, 0, 10000}));
  EXPECT_EQ(config.solver.method, Method::automatic);
  EXPECT_EQ(config.solver.mode, Mode::loop);
  EXPECT_EQ(config.memory, MemoryKind::device);
  EXPECT_EQ(std::get<GridProblem>(config.problem).grid, (Grid{2, {4, 4}}));
}

TEST(Config, MistakesGiveFileLineAndKey) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"solver:\n  rtoll: 1", "c.yaml:4: solver.rtoll: unknown key; did you mean 'rtol'?"},
      {"solver:\n  max_iter: 1", "did you mean 'max_iterations'?"},
      {"solver:\n  rtol: 1\n  rtol: 2", "c.yaml:5: solver.rtol: this key is repeated"},
      {"solver:\n  rtol: -1", "c.yaml:4: solver.rtol: is -1; it must be 0 or more"},
      {"solver:\n  rtol:", "c.yaml:4: solver.rtol: expected a number"},
      {"solver:\n  rtol: 0,5", "decimals are written with a point"},
      {"solver: {rtol: 0,5}",
       "c.yaml:3: solver.5: a comma ends a value inside { }; decimals are written with a point"},
      {"  boundary: {all: {dirichlet: max(x, y)}}", "a formula that has commas needs quotes"},
      {"solver:\n\trtol: 1", "c.yaml:4: this line is indented with a tab"},
      {"solver: cg", "c.yaml:3: solver: expected 'key: value' entries"},
      {"solver: {max_iterations: 1.5}", "whole number"},
      {"solver: {method: gc}", "unknown value 'gc'"},
      {"solver: {method: gmers}", "did you mean 'gmres'"},
      {"solver: {method: jacobi, preconditioner: multigrid}", "takes no preconditioner"},
      {"solver: {preconditioner: {type: multigrid, sweeps: 3}}", "solver.preconditioner.sweeps: unknown key"},
      {"solver: {relaxation: 2}", "below 2"},
      {"solver: {reproducible: ture}", "(allowed: false, true,"},
      {"solver: {rtol: [1", "not valid YAML"},
      {"---\nsolver: {}", "c.yaml:3: unexpected text after the end"},
      {"solver: {restart: 0}", "c.yaml:3: solver.restart: "},
      {"execution: {memory: managed}\nrefinement: {}", "refinement needs device memory"},
      {"execution: {device: 'gpu:x'}", "a GPU's number"},
      {"execution: {check_every: 0}", "from 1 to 1000"},
      {"output: {solution: u.jpg}", "unknown value '.jpg'"},
      {"output: {solution: u.npy, every: 2}", "need 'time' or 'sweep'"},
      {"expect: {max_error: 1}", "needs problem.exact"},
      {"parameters: {pi: 3}", "parameters.pi: formulas already use"},
      {"parameters: &a {k: *a}", "with aliases expanded"},
      {"sweep: {parameters.k: 1}", "list of values"},
      {"sweep: {parameters.k: [1]}", "no formula uses this parameter"},
      {"sweep: {output.report: [a]}", "can be swept"},
      {"sweep:\n  solver.rtool: [1]", "c.yaml:4: solver.rtool: unknown key"},
      {"time: {end: 1}", "'step' is required"},
      {"time: {end: 0, step: 1}", "must come after"},
      {"time: {end: 1, step: x}", "cannot depend on x"},
      {"  rhs: b.mtx", "c.yaml:3: problem.rhs: this key needs a matrix"},
      {"  matrix: a.mtx", "either 'grid' or 'matrix'"},
      {"  source: z", "uses z, but the grid is 2D"},
      {"  source: t", "no 'time' section"},
      {"  source: f.npy", "{file: f.npy}"},
      {"  source: {file: absent.npy}", "c.yaml:3: problem.source.file: cannot read absent.npy"},
      {"  diffusion: [1, 2, 3]", "a list of 2"},
      {"  boundary: {z_min: {neumann: 0}}", "the grid is 2D"},
      {"  boundary: {x_min: periodic}", "so the other must be too"},
      {"  boundary: {all: {neuman: 0}}", "did you mean 'neumann'?"},
      {"  boundary: {all: 0}", "{dirichlet: VALUE}"}};
  for (const auto& mistake : mistakes)
    EXPECT_TRUE(refuses([&] { with_grid(mistake.first).point(0); }, {mistake.second})) << mistake.first;
  for (const std::string grid : {"cells: [0]", "cells: [1, 1, 1, 1]", "cells: [1e6, 1e6]",
                                 "cells: [4], upper: [0]", "cells: [4], lower: [0, 0]"}) {
    EXPECT_TRUE(refuses([&] { ConfigFile::from_text("problem: {grid: {" + grid + "}}").point(0); },
                        {":1: problem.grid"}));
  }
  for (const std::string text : {"", ",", "[1]", "solver: {}"})
    EXPECT_TRUE(refuses([&] { ConfigFile::from_text(text, "c.yaml").point(0); }, {"c.yaml:1"}));
}

TEST(Config, TakesFilesAsPeopleSaveThem) {
  const Config config =
      ConfigFile::from_text(
          "\xEF\xBB\xBF---\r\nparameters: {n: 4, m: 2*n}\r\nproblem: {grid: {cells: [n, m]}}\r\n"
          "solver:\r\n  <<: {rtol: 1, atol: '1D-3'}\r\n  rtol: 1E-4\r\n  method: CG\r\n  max_iterations: "
          "1e6\r\n---\r\n")
          .point(0);
  EXPECT_EQ(Attempt{config.solver}.criteria(), (StoppingCriteria{1e-4, 1e-3, 1'000'000}));
  EXPECT_EQ(config.solver.method, Method::cg);
  EXPECT_EQ(std::get<GridProblem>(config.problem).grid.cells, Extent(4, 8));
}

TEST(Config, AFaceBeatsAnAxisWhichBeatsAll) {
  const Config config =
      with_grid("  boundary: {y_max: {dirichlet: 3}, y: {dirichlet: 2}, all: {dirichlet: 1}}").point(0);
  std::vector<double> values(4);
  for (int side = 0; side < 4; ++side)
    values[side] = std::get<GridProblem>(config.problem).boundary.at(side).value.formula.at_time(0);
  EXPECT_EQ(values, (std::vector<double>{1, 1, 2, 3}));
}

TEST(Config, SweepsEveryCombinationAndSetPinsAKey) {
  ConfigFile file =
      with_grid("sweep:\n  solver.rtol: [0.1, 0.2]\n  problem.grid.cells: [[2], [3, 3], [4, 4, 4]]");
  EXPECT_EQ(file.point_count(), 6);
  EXPECT_EQ(file.describe_point(4), (SweepPoint{{"solver.rtol", "0.2"}, {"problem.grid.cells", "[3, 3]"}}));
  EXPECT_EQ(std::get<GridProblem>(file.point(5).problem).grid.dimensions, 3);
  EXPECT_EQ(std::get<GridProblem>(ConfigFile::from_text(file.to_yaml()).point(5).problem).grid.dimensions, 3);
  file.set("solver.rtol=0.5");
  EXPECT_EQ(file.point_count(), 3);
  EXPECT_EQ(file.point(2).solver.rtol, 0.5);
  file.set("sweep.solver.atol=[1, 2]");
  EXPECT_EQ(file.point_count(), 6);
  file.set("sweep=");
  EXPECT_FALSE(file.has_sweep());
  EXPECT_TRUE(refuses([&] { file.set("solver.rtol"); }, {"KEY=VALUE"}));
  EXPECT_TRUE(refuses([&] { file.set("solver.rtoll="); }, {"no such key"}));
  file.set("solver.methd=cg");
  EXPECT_TRUE(refuses([&] { file.point(0); }, {"--set", "solver.methd: unknown key; did you mean 'method'?"}));
}

TEST(Config, ChecksThatTheMethodSuitsTheMatrix) {
  const TemporaryFolder folder;
  const auto load = [&](const std::string& values, const std::string& solver) {
    folder.write("a.mtx", "%%MatrixMarket matrix array real general\n2 2\n" + values);
    return ConfigFile::load(folder.write("c.yaml", "problem: {matrix: a.mtx}\nsolver: {" + solver + "}"))
        .point(0);
  };
  EXPECT_TRUE(load("2\n1\n0\n2", "").warnings.empty());
  EXPECT_EQ(load("2\n1\n0\n2", "method: cg").warnings.size(), 1U);
  EXPECT_EQ(*std::get<MatrixProblem>(load("2\n1\n0\n2", "method: jacobi").problem).rhs.values,
            (std::vector<double>{2, 3}));
  EXPECT_TRUE(refuses([&] { load("1\n1\n1\n0", "method: jacobi"); }, {"zero in row 2"}));
  EXPECT_TRUE(refuses([&] { load("1\n-1\n-1\n1", ""); }, {"give problem.rhs"}));
  EXPECT_TRUE(refuses([&] { load("1\n0\n0\n1", "method: multigrid"); }, {"needs a grid", "amg"}));
  EXPECT_TRUE(refuses([&] { load("1\n0\n0\n1", "method: richardson"); }, {"needs a grid", "direct"}));
}

}  // namespace
}  // namespace graphsolve::testing
