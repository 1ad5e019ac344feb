#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "graphs/core/buffer.hpp"

namespace graphsolve::testing {

struct Backend {
  std::string name;
  bool gpu = false;
  bool scrambled = false;
  RunOptions run{};
};

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest's hook
void PrintTo(const Backend& backend, std::ostream* out);

std::vector<Backend> all_backends();

/// Skips the current test without a GPU, or fails it if GRAPHSOLVE_REQUIRE_GPU is set. Call it from SetUp.
void require_gpu();

/// A suite that runs on the CPU, the scrambled CPU, and the GPU in each mode.
class ExecutorTest : public ::testing::TestWithParam<Backend> {
 protected:
  void SetUp() override;
  void TearDown() override;

  Executor& executor() { return *executor_; }
  static const RunOptions& run_options() { return GetParam().run; }
  static bool uses_graphs() { return GetParam().gpu && run_options().mode != Mode::stream; }

  template <class T>
  Buffer<T> upload(const std::vector<T>& values) {
    return Buffer<T>(executor(), values);
  }

 private:
  std::unique_ptr<Executor> executor_;
};

class GpuTest : public ::testing::Test {
 protected:
  void SetUp() override { require_gpu(); }
};

}  // namespace graphsolve::testing

#define GS_ON_EVERY_EXECUTOR(Suite)                                                             \
  INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::ValuesIn(graphsolve::testing::all_backends()), \
                           [](const auto& test) { return test.param.name; })
