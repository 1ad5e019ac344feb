#include "tests/support/executors.hpp"

#include <cstdlib>

#include "graphs/core/test_hooks.hpp"
#include "graphs/cpu/cpu_executor.hpp"
#include "graphs/cuda/gpu.hpp"

namespace graphsolve::testing {

void PrintTo(const Backend& backend, std::ostream* out) { *out << backend.name; }

std::vector<Backend> all_backends() {
  return {{"cpu"},
          {"cpu_scrambled", false, true},
          {"gpu_loop", true, false, {Mode::loop}},
          {"gpu_replay", true, false, {Mode::replay}},
          {"gpu_stream", true, false, {Mode::stream}}};
}

void require_gpu() {
  static const GpuSurvey survey = survey_gpus();
  if (!survey.gpus.empty()) return;
  const char* required = std::getenv("GRAPHSOLVE_REQUIRE_GPU");
  if (required != nullptr && std::string(required) == "1")
    FAIL() << "a GPU is required, but " << survey.why_none;
  GTEST_SKIP() << survey.why_none;
}

void ExecutorTest::SetUp() {
  test_hooks::scramble_chosen_cpus = GetParam().scrambled;
  test_hooks::leaked_bytes = 0;
  if (!GetParam().gpu) {
    executor_ = make_cpu_executor({.threads = GetParam().scrambled ? 1 : 2, .scrambled = GetParam().scrambled});
    return;
  }
  require_gpu();
  if (!IsSkipped() && !HasFatalFailure()) executor_ = make_gpu_executor();
}

void ExecutorTest::TearDown() {
  test_hooks::scramble_chosen_cpus = false;
  EXPECT_EQ(test_hooks::leaked_bytes, 0U) << "an executor was destroyed while it held memory";
  if (executor_) {
    EXPECT_EQ(executor_->held_bytes(), 0U) << "memory leaked";
  }
}

}  // namespace graphsolve::testing
