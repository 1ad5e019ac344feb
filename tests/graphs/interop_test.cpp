#include <sys/mman.h>

#include <thread>

#include "graphs/api/device_choice.hpp"
#include "graphs/cpu/cpu_executor.hpp"
#include "graphs/cuda/gpu.hpp"
#include "graphsolve/replay.hpp"
#include "tests/graphs/scoped_variable.hpp"
#include "tests/graphs/small_programs.hpp"
#include "tests/support/executors.hpp"
#include "tests/support/expect_error.hpp"

namespace graphsolve::testing {
namespace {

using Launching = ExecutorTest;
GS_ON_EVERY_EXECUTOR(Launching);

TEST_P(Launching, AProgramRunsOnTheCallersStream) {
  const Buffer<double> x = zeros(executor(), 1000);
  executor().run_once(adding(x.view(), 1));
  executor().interop().launch(nullptr, adding(x.view(), 2));
  executor().interop().come_after(nullptr);
  EXPECT_EQ(x.download(), std::vector<double>(1000, 3));
}

TEST_P(Launching, TicksGrowAndACaptureIsMadeNow) {
  const Count before = next_tick();
  const Count capture = executor().interop().capture_tick(nullptr);
  EXPECT_LT(before, capture);
  EXPECT_LT(capture, next_tick());
}

TEST(CpuStandIn, RefusesMemoryThatTheHostCannotRead) {
  // To the host, device memory looks like this.
  void* closed = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(closed, MAP_FAILED);
  const bool has_gpu = !survey_gpus().gpus.empty();
  const std::string reason = has_gpu ? "the driver is too old" : survey_gpus().why_none;
  const auto executor = has_gpu ? make_cpu_executor({.why_no_gpu = reason}) : choose_device({}).executor;
  EXPECT_TRUE(refuses<MachineError>([&] { executor->interop().residence_of(closed); }, {"CPU", reason}));
  EXPECT_EQ(executor->interop().residence_of(reason.data()), Residence::pageable);
  EXPECT_EQ(executor->interop().residence_of(nullptr), Residence::pageable);
  munmap(closed, 1);
}

class StrictReplay : public ::testing::Test {
 protected:
  void record(const char* strict, const std::function<void(StreamHandle)>& work) {
    const ScopedVariable variable("GRAPHSOLVE_STRICT_REPLAY", strict);
    replay.record(work);
  }

  std::unique_ptr<Executor> executor = make_cpu_executor();
  Interop& interop = executor->interop();
  Replay replay{Device::cpu()};
};

TEST_F(StrictReplay, IsOffUnlessAskedFor) {
  bool is_capturing = true;
  record("0", [&](StreamHandle stream) {
    interop.come_after(stream);
    is_capturing = interop.is_capturing(stream);
  });
  const ScopedVariable too_late("GRAPHSOLVE_STRICT_REPLAY", "1");
  replay.launch();
  EXPECT_FALSE(is_capturing);
}

TEST_F(StrictReplay, RefusesACallThatWaitsAndThenEndsTheCapture) {
  record("1", [&](StreamHandle stream) { interop.come_after(stream); });
  EXPECT_TRUE(refuses([&] { replay.launch(); }, {"a capture forbids"}));
  EXPECT_FALSE(interop.is_capturing(nullptr));
}

TEST_F(StrictReplay, RunsAddedProgramsAtOnceAndKeepsTheTickOfTheRecording) {
  const Buffer<double> x = zeros(*executor, 1);
  std::vector<Count> ticks;
  const Count before = next_tick();
  record("1", [&](StreamHandle stream) {
    EXPECT_TRUE(interop.is_capturing(stream));
    std::thread([&] { EXPECT_FALSE(interop.is_capturing(stream)); }).join();
    GraphCounts counts;
    interop.add_to_capture(stream, counts, [&] { return adding(x.view(), 1); });
    ticks.push_back(interop.capture_tick(stream));
    EXPECT_EQ(x.download().front(), ticks.size());
  });
  const Count after = next_tick();
  replay.launch();
  replay.launch();
  ASSERT_EQ(ticks.size(), 2U);
  EXPECT_EQ(ticks[0], ticks[1]);
  EXPECT_LT(before, ticks[0]);
  EXPECT_LT(ticks[0], after);
}

}  // namespace
}  // namespace graphsolve::testing
