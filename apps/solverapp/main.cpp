#include <csignal>
#include <cstdlib>
#include <iostream>

#include "command_line.hpp"
#include "progress_line.hpp"
#include "world.hpp"

namespace graphsolve::app {
namespace {

std::atomic<bool> stop_request = false;

/// A second signal kills as usual.
void on_signals(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

void print(const std::string& text) {
  if (!(std::cout << text << std::flush)) throw MachineError("cannot write to standard output");
}

void print_notes(const char* kind, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) std::cerr << kind << ": " << note << '\n';
}

StudyResult solve(Study& study, const CommandLine& line, const World& world) {
  StudyOptions options = line.study;
  options.before_first_solve = [] { on_signals([](int) { stop_request = true; }); };
  options.stop_request = &stop_request;
  // A closed pipe or a limit on a file's size must fail that output alone.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
  const auto run = [&] {
    return world.ranks() != nullptr ? study.run(*world.ranks(), options) : study.run(options);
  };
  if (line.quiet || !world.is_first() || !ProgressLine::is_wanted()) return run();
  ProgressLine progress;
  options.show_progress = [&](const std::string& text) { progress.show(text); };
  return run();
}

enum class Task { print, check, solve };

Task task_of(const CommandLine& line) {
  if (line.list_devices || line.print_schema) return Task::print;
  return line.check ? Task::check : Task::solve;
}

ExitCode run(const CommandLine& line, const World& world) {
  if (task_of(line) == Task::print) {
    print(line.list_devices ? list_devices() : Study::schema());
    return success;
  }
  on_signals([](int) {
    ProgressLine::erase();
    std::_Exit(interrupted);
  });
  Study study;
  world.together([&] {
    study = line.load_study();
    if (!line.check || !world.is_first()) return;
    const StudyCheck checked = study.check(line.study);
    print_notes("warning", checked.warnings);
    if (!line.quiet) print(checked.yaml);
  });
  if (line.check) return success;

  const StudyResult result = solve(study, line, world);
  std::signal(SIGPIPE, SIG_DFL);
  if (result.prints_report) {
    print(result.report);
    if (!line.quiet && !result.device_note.empty())
      print_notes("note", {"ran on the CPU, because " + result.device_note});
  } else if (!line.quiet && line.study.graph_file != "-") {
    print(result.summary);
  }
  print_notes("warning", result.warnings);
  print_notes("missed", result.missed_expectations);
  if (stop_request || result.status == Status::interrupted) return interrupted;
  return result.as_expected ? success : not_solved;
}

}  // namespace
}  // namespace graphsolve::app

int main(int argc, char** argv) {
  using namespace graphsolve;
  using namespace graphsolve::app;
  // MPI ends after the error has been printed, because the launcher may kill all ranks once one has failed.
  std::optional<World> world;
  try {
    world.emplace();
    const auto parsed = parse_command_line(argc, argv);
    const auto* line = std::get_if<CommandLine>(&parsed);
    // A rank that will only exit stands for its code by a negative number, which no task has.
    world->require_same_task(line != nullptr ? static_cast<int>(task_of(*line))
                                             : -1 - std::get<ExitCode>(parsed));
    return line != nullptr ? run(*line, *world) : std::get<ExitCode>(parsed);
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
