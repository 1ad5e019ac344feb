#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "apps/solverapp/world.hpp"
#include "apps/solverbench/tables.hpp"
#include "graphs/api/device_choice.hpp"
#include "graphs/ranks/node.hpp"

namespace graphsolve::bench {
namespace {

int run(int argc, char** argv, const app::World& world) {
  const std::map<std::string, Table (*)(Executor&, const Settings&)> makers{
      {"algebraic", algebraic_table},
      {"cg", cg_table},
      {"embedding", embedding_table},
      {"host", host_table},
      {"moving", moving_table},
      {"multigrid", multigrid_table},
      {"refinement", refinement_table},
      {"reproducible", reproducible_table},
      {"rough", rough_table},
      {"spmv", spmv_table},
      {"update", update_table},
      {"separable", separable_table},
      {"routes", routes_table},
      {"extrapolation", extrapolation_table},
      {"scaling", scaling_table},
      {"calls", calls_table},
      {"hard", hard_table},
      {"columns", columns_table}};
  const std::map<std::string, DeviceKind> devices{
      {"auto", DeviceKind::automatic}, {"gpu", DeviceKind::gpu}, {"cpu", DeviceKind::cpu}};
  const std::map<std::string, Mode> modes{
      {"loop", Mode::loop}, {"replay", Mode::replay}, {"stream", Mode::stream}};

  Settings settings;
  std::vector<std::string> tables{
      "cg",         "separable", "multigrid", "rough",         "moving", "algebraic", "reproducible",
      "refinement", "embedding", "update",    "extrapolation", "hard",   "columns"};
  std::string device_name = "auto";
  std::string mode_name = "loop";
  bool json = false;
  CLI::App app("Times GraphSolve's solvers; docs/performance.md gives the method.", "solverbench");
  app.option_defaults()->always_capture_default();
  app.add_option("--table", tables, "Tables to run")->check(CLI::IsMember(makers));
  app.add_option("--device", device_name, "Where to run")->check(CLI::IsMember(devices));
  app.add_option("--mode", mode_name, "How a GPU runs loops")->check(CLI::IsMember(modes));
  app.add_option("--repeat", settings.repeats, "Timed solves per figure")->check(CLI::Range(1, 100'000));
  const auto* max_cells =
      app.add_option("--max-cells", settings.max_cells, "Leave out larger cases; on the CPU, 2097152");
  app.add_option("--filter", settings.filter, "Only cases whose label contains this");
  app.add_option("--matrix", settings.matrix_files, "Matrix Market files to add to the algebraic table");
  app.add_flag("!--no-baselines", settings.baselines, "Leave out the cuSPARSE, cuBLAS and cuFFT baselines");
  app.add_flag("--json", json, "Print JSON instead of tables");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  settings.run.mode = modes.at(mode_name);
  settings.ranks = world.ranks();
  Device wanted{.kind = devices.at(device_name)};
  if (settings.ranks != nullptr) {
    if (tables != std::vector<std::string>{"scaling"})
      throw InputError("several ranks run only --table scaling");
    Communicator ranks(*settings.ranks);
    wanted = device_for_rank(wanted, ranks);
  }
  settings.device = wanted;
  const ChosenDevice device = choose_device(wanted);
  Executor& executor = *device.executor;
  if (!device.fallback_reason.empty())
    std::cerr << "note: running on the CPU: " << device.fallback_reason << '\n';
  if (!executor.is_gpu() && max_cells->empty()) settings.max_cells = Count{1} << 21;

  settings.limits = measure_limits(executor);
  const double gigabytes_per_second = settings.limits.bytes_per_second / 1e9;
  const double launch_microseconds = settings.limits.seconds_per_launch * 1e6;
  nlohmann::ordered_json report{{"device_name", executor.name()},
                                {"copy_gb_per_s", gigabytes_per_second},
                                {"launch_us", launch_microseconds}};
  if (executor.is_gpu()) report["mode"] = mode_name;
  if (!json) {
    std::cout << fmt::format("{}, copy bandwidth {:.0f} GB/s, {:.2f} µs a launch\n", executor.name(),
                             gigabytes_per_second, launch_microseconds);
  }
  for (const std::string& name : tables) {
    const Table table = makers.at(name)(executor, settings);
    report["tables"][table.name] = table.to_json();
    if (!json) std::cout << '\n' << table.to_text();
  }
  if (json) std::cout << report.dump(2) << '\n';
  return 0;
}

}  // namespace
}  // namespace graphsolve::bench

int main(int argc, char** argv) {
  std::optional<graphsolve::app::World> world;
  try {
    return graphsolve::bench::run(argc, argv, world.emplace());
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return dynamic_cast<const graphsolve::MachineError*>(&error) != nullptr ? 3 : 1;
  }
}
