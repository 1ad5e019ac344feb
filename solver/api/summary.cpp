#include "solver/api/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "graphs/cpu/cpu_executor.hpp"
#include "graphs/cuda/gpu.hpp"
#include "graphsolve/study.hpp"

namespace graphsolve {
namespace {

std::string line(std::string_view label, const std::string& text) {
  return fmt::format("{:<10}{}\n", label, text);
}

std::string counted(Count count, std::string_view noun, std::string_view plural = "s") {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

std::string describe_problem(const Report& report) {
  if (report.nonzeros)
    return fmt::format("matrix, {}, {}", counted(report.unknowns, "row"), counted(*report.nonzeros, "nonzero"));
  return fmt::format("{} {}grid, {}", fmt::join(report.cells, " x "), report.refinement ? "root " : "",
                     counted(report.unknowns, "unknown"));
}

std::string describe_outcome(const SolveRecord& solve) {
  return fmt::format("{}, {}, relative residual {:.2e}", name_of(solve.status),
                     counted(solve.iterations, "iteration"), solve.relative_residual);
}

std::string describe_series(const Report& report) {
  constexpr std::size_t most_listed = 12;
  Count iterations = 0;
  for (const SolveRecord& solve : report.solves) iterations += solve.iterations;
  const SolveRecord& last = report.solves.back();
  std::string text =
      line("status",
           fmt::format("{}: {}{}, {} in all", name_of(report.status),
                       counted(std::ssize(report.solves), last.t ? "time step" : "solve"),
                       last.t ? fmt::format(" to t = {:.6g}", *last.t) : "", counted(iterations, "iteration")));
  if (last.t || report.solves.size() > most_listed) return text + line("last", describe_outcome(last));
  for (const SolveRecord& solve : report.solves) {
    std::string point;
    for (const auto& [key, value] : solve.point) point += fmt::format("{}={} ", key, value);
    if (const std::optional<Count> column = solve.column) point += fmt::format("column {} ", *column);
    std::string outcome = describe_outcome(solve);
    if (solve.levels) outcome = fmt::format("{}: {}", counted(solve.cells, "cell"), outcome);
    if (const auto& error = solve.error) outcome += fmt::format(", max error {:.3e}", error->max);
    text += line("", fmt::format("{} {}", point, outcome));
  }
  return text;
}

std::string describe_mesh(const RefinementSummary& mesh) {
  return fmt::format(
      "{}, {}, {}{}", counted(mesh.cells, "cell"), counted(mesh.levels, "level"), counted(mesh.cycles, "cycle"),
      mesh.estimated_error ? fmt::format(", estimated error {:.3e}", *mesh.estimated_error) : "");
}

std::string describe_files(std::span<const std::string> files) {
  constexpr std::size_t most_listed = 5;
  if (files.size() <= most_listed) return fmt::format("{}", fmt::join(files, ", "));
  return fmt::format("{} files: {}, ..., {}", files.size(), files.front(), fmt::join(files.last(3), ", "));
}

}  // namespace

std::string summarise(const Report& report) {
  const SolveRecord& last = report.solves.back();
  std::string text = line("problem", describe_problem(report));
  text +=
      line("device", report.on_gpu ? fmt::format("{}, {} mode", report.device_name, report.mode)
                                   : report.device_name +
                                         (report.device_note.empty() ? "" : ", because " + report.device_note));
  text += line(
      "solver",
      report.method + (report.preconditioner == "none" ? "" : ", preconditioned by " + report.preconditioner));
  if (report.nonzeros && !report.choice.empty()) text += line("because", report.choice);
  text += report.has_series ? describe_series(report) : line("status", describe_outcome(last));
  if (report.refinement) text += line("mesh", describe_mesh(*report.refinement));
  if (last.error) text += line("error", fmt::format("max {:.3e}, l2 {:.3e}", last.error->max, last.error->l2));
  if (report.verification) {
    text += line("verify", fmt::format("on the CPU: {}, {}, relative difference {:.2e}",
                                       name_of(report.verification->status),
                                       counted(report.verification->iterations, "iteration"),
                                       report.verification->relative_difference));
  }
  text += line("time", fmt::format("solve {:.3f} ms, set-up {:.1f} ms, total {:.0f} ms", report.time_ms.solve,
                                   report.time_ms.setup, report.time_ms.total));
  text += line("memory", format_bytes(report.memory_bytes));
  if (report.on_gpu) {
    text += line("graph", fmt::format("{}, {}, {}", counted(report.graph.instantiations, "instantiation"),
                                      counted(report.graph.updates, "update"),
                                      counted(report.graph.launches, "launch", "es")));
  }
  if (!report.files_written.empty()) text += line("wrote", describe_files(report.files_written));
  if (report.missed_expectations)
    text += line("expect", report.missed_expectations->empty() ? "held" : "MISSED");
  return text;
}

std::string format_bytes(std::size_t bytes) {
  auto size = static_cast<double>(bytes) / 1000;
  for (const char* unit : {"kB", "MB"}) {
    if (size < 1000) return fmt::format("{:.1f} {}", size, unit);
    size /= 1000;
  }
  return fmt::format("{:.1f} GB", size);
}

std::string list_devices() {
  const GpuSurvey survey = survey_gpus();
  std::string text = survey.gpus.empty() ? line("no gpu", survey.why_none) : "";
  for (std::size_t n = 0; n < survey.gpus.size(); ++n) {
    const GpuInfo& gpu = survey.gpus[n];
    text += line(fmt::format("gpu:{}", n),
                 fmt::format("{}, compute capability {}.{}, {}", gpu.name, gpu.compute_major, gpu.compute_minor,
                             format_bytes(gpu.memory_bytes)));
  }
  const auto cpu = make_cpu_executor();
  return text + line("cpu", fmt::format("{}, {}", cpu->name(), format_bytes(cpu->free_bytes())));
}

}  // namespace graphsolve
