#include "command_line.hpp"

#include <CLI/CLI.hpp>

namespace graphsolve::app {

Study CommandLine::load_study() const {
  Study loaded = config ? Study::load(*config) : Study();
  if (matrix) loaded.set_text("problem.matrix", *matrix, "--matrix");
  if (rhs) loaded.set_text("problem.rhs", *rhs, "--rhs");
  for (const std::string& assignment : overrides) loaded.set(assignment);
  if (report) loaded.set_text("output.report", *report, "--report");
  return loaded;
}

std::variant<CommandLine, ExitCode> parse_command_line(int argc, const char* const* argv) {
  CommandLine line;
  CLI::App app("Solves a diffusion problem or a sparse linear system, on a GPU if there is one.", "solverapp");
  const auto add_file = [&](const char* name, auto& target, const char* help) {
    app.add_option_function<std::string>(
           name, [&target](const std::string& file) { target = file; }, help)
        ->type_name("FILE");
  };
  add_file("--config", line.config, "A YAML configuration");
  add_file("--matrix", line.matrix, "A matrix to solve: Matrix Market, .npz, .npy or PETSc's binary");
  add_file("--rhs", line.rhs, "Its right-hand side: .mtx, .npy, .npz, PETSc's or text; default A*1");
  app.add_option("--set", line.overrides, "Override a dotted key with a YAML value; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  add_file("--report", line.report, "Write the JSON report; with - it is all that goes to standard output");
  app.add_flag("--check", line.check,
               "Validate, print the full configuration and the memory estimate, solve nothing");
  app.add_flag("--verify", line.study.verify, "Solve again on the CPU and report the difference");
  app.add_option("--repeat", line.study.repeat, "Solve N times after one warm-up, and report the median time")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N");
  add_file("--dump-graph", line.study.graph_file,
           "Write the recorded solve as Graphviz DOT; - is standard output");
  app.add_flag("--quiet", line.quiet, "Only warnings and errors");
  app.add_flag("--devices", line.list_devices, "List the GPUs and the CPU");
  app.add_flag("--schema", line.print_schema, "Print a JSON Schema of configurations, for editors");
  app.set_version_flag("--version", std::string("solverapp ") + version());
  app.footer(
      "Examples:\n"
      "  solverapp --config configs/poisson.yaml\n"
      "  solverapp --config configs/poisson.yaml --set output.html=report.html\n"
      "  solverapp --config configs/poisson.yaml --set 'output.solution=[u.png,u.vti]'\n"
      "  solverapp --config configs/poisson.yaml --set solver.rtol=1e-10 --report -\n"
      "  solverapp --matrix configs/data/river.mtx --set output.solution=x.npy\n"
      "  solverapp --schema > graphsolve.schema.json\n\n"
      "Exit codes: 0 solved, 1 not solved or an expectation missed, 2 bad input,\n"
      "3 machine failure, 130 interrupted");
  try {
    app.parse(argc, argv);
    if (!line.config && !line.matrix && !line.list_devices && !line.print_schema)
      throw CLI::RequiredError("--config or --matrix");
  } catch (const CLI::ExtrasError& error) {
    app.exit(CLI::ExtrasError(std::string(error.what()) + "\nA file goes after --config or --matrix.",
                              CLI::ExitCodes::ExtrasError));
    return bad_input;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : bad_input;
  }
  return line;
}

}  // namespace graphsolve::app
