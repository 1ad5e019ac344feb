#include <fmt/format.h>

#include "graphs/cpu/cpu_executor.hpp"
#include "graphs/cuda/gpu.hpp"
#include "graphsolve/study.hpp"
#include "solver/text/text.hpp"

namespace graphsolve {

std::string list_devices() {
  const auto line = [](std::string_view label, const std::string& text) {
    return fmt::format("{:<10}{}\n", label, text);
  };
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
