#include <sys/wait.h>
#include <unistd.h>

#include "graphs/api/device_choice.hpp"
#include "graphs/cpu/cpu_executor.hpp"
#include "graphs/cuda/gpu.hpp"
#include "tests/graphs/small_programs.hpp"
#include "tests/support/executors.hpp"
#include "tests/support/expect_error.hpp"

namespace graphsolve::testing {
namespace {

/// A child that hangs is ended by an alarm.
bool holds_in_a_child(const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    try {
      _exit(check() ? 0 : 1);
    } catch (...) {
      _exit(2);
    }
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

bool adds_up(Executor& executor) {
  const Buffer<double> x = zeros(executor, 1 << 20);
  executor.run_once(adding(x.view(), 1));
  return x.download() == std::vector<double>(1 << 20, 1);
}

TEST(Fork, AChildWorksAfterItsParentUsedThreads) {
  const auto executor = make_cpu_executor({.threads = 2});
  ASSERT_TRUE(adds_up(*executor));
  EXPECT_TRUE(
      holds_in_a_child([&] { return adds_up(*executor) && adds_up(*make_cpu_executor({.threads = 2})); }));
  EXPECT_TRUE(adds_up(*executor));
}

using GpuFork = GpuTest;

TEST_F(GpuFork, AChildRefusesTheGpuAndCanDestroyWhatItInherited) {
  auto executor = make_gpu_executor();
  Buffer<double> x = zeros(*executor, 1);
  EXPECT_TRUE(holds_in_a_child([&] {
    const bool refused = refuses<MachineError>([&] { x.download(); }, {"forked"}) &&
                         refuses<MachineError>([] { choose_device(Device::gpu()); }, {"forked"});
    const auto stand_in = choose_device({}).executor;
    const bool guarded = refuses<MachineError>([&] { stand_in->interop().residence_of(x.data()); }, {"forked"});
    x = {};
    executor.reset();
    return refused && guarded && adds_up(*stand_in);
  }));
  EXPECT_TRUE(adds_up(*executor));
}

}  // namespace
}  // namespace graphsolve::testing
