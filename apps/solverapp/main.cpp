#include <csignal>
#include <iostream>

#include "apps/solverapp/command_line.hpp"
#include "apps/solverapp/summary.hpp"

namespace graphsolve::app {
namespace {

std::atomic<bool> stop_request = false;

/// The first signal ends the solve and keeps its result; a second one kills as usual.
void stop_on_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_request = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

void print(const std::string& text) {
  if (!(std::cout << text << std::flush)) throw MachineError("cannot write to standard output");
}

void print_notes(const char* kind, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) std::cerr << kind << ": " << note << '\n';
}

ExitCode exit_code_of(const Report& report) {
  if (stop_request) return interrupted;
  const bool as_wanted =
      report.missed_expectations ? report.missed_expectations->empty() : is_success(report.status);
  return as_wanted ? success : not_solved;
}

ExitCode run(CommandLine line) {
  if (line.list_devices) {
    print(list_devices());
    return success;
  }
  ConfigFile file = line.load_config();
  if (line.check) {
    const CheckedStudy checked = check_study(file, line.study);
    print_notes("warning", checked.warnings);
    if (!line.quiet) print(file.to_yaml() + "# memory estimate: " + format_bytes(checked.memory_bytes) + '\n');
    return success;
  }

  stop_on_signals();
  line.study.stop_request = &stop_request;
  const Report report = run_study(file, line.study);
  if (file.point(file.point_count() - 1).output.report == "-") {
    print(report.to_json());
    if (!line.quiet && !report.device_note.empty())
      print_notes("note", {"ran on the CPU, because " + report.device_note});
  } else if (!line.quiet) {
    print(summarise(report));
  }
  print_notes("warning", report.warnings);
  if (report.missed_expectations) print_notes("missed", *report.missed_expectations);
  return exit_code_of(report);
}

}  // namespace
}  // namespace graphsolve::app

int main(int argc, char** argv) {
  using namespace graphsolve;
  using namespace graphsolve::app;
  try {
    const auto parsed = parse_command_line(argc, argv);
    const auto* line = std::get_if<CommandLine>(&parsed);
    return line != nullptr ? run(*line) : std::get<ExitCode>(parsed);
  } catch (const InputError& error) {
    std::cerr << "error: " << error.what() << '\n';
    return bad_input;
  } catch (const std::bad_alloc&) {
    std::cerr << "error: out of host memory\n";
    return machine_failed;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return machine_failed;
  }
}
