#include "tests/graphs/nested_kernels.hpp"
#include "tests/support/executors.hpp"
#include "tests/support/expect_error.hpp"

namespace graphsolve::testing {
namespace {

using NestedKernels = ExecutorTest;
GS_ON_EVERY_EXECUTOR(NestedKernels);

TEST_P(NestedKernels, TailsFollowChildrenInOrderAndNewArgumentsPatchTheGraph) {
  const auto runner = executor().make_runner(run_options());
  for (const Index rows : {3, 200}) {
    constexpr Index width = 700;
    const Buffer<int> values(executor(), Count{rows} * width);
    const Buffer<LaunchLog> log = upload(std::vector<LaunchLog>(1));
    Recorder rec;
    rec.run(rows, FillRows{values.data(), rows, width, log.data()});
    runner->load(rec.finish());
    runner->run();

    std::vector<int> expected(values.size());
    for (Index n = 0; n < values.size(); ++n) expected[n] = 3 * (2 * (n / width) + 1) + 5;
    EXPECT_EQ(values.download(), expected);
    EXPECT_EQ(log.download().front().children, rows);
    EXPECT_NO_THROW(log.download().front().check());
  }
  EXPECT_EQ(runner->counts().instantiations, uses_graphs() ? 1 : 0);
  EXPECT_EQ(runner->counts().updates, uses_graphs() ? 1 : 0);
}

TEST_P(NestedKernels, AFailedLaunchIsReported) {
  const Buffer<int> values(executor(), 1);
  const Buffer<LaunchLog> log = upload(std::vector<LaunchLog>(1));
  run_now(executor(), 1, FillRows{values.data(), 1, -1, log.data()});
  EXPECT_EQ(log.download().front().children, 0);
  EXPECT_TRUE(
      refuses<MachineError>([&] { log.download().front().check(); }, {"launch from inside a kernel failed"}));
}

TEST(NestedKernel, IsRefusedInALoop) {
  const Flag running = 1;
  Recorder rec;
  EXPECT_TRUE(refuses([&] { rec.loop_while(&running, [&] { rec.run(1, FillRows{}); }); },
                      {"fill rows", "cannot be in a loop"}));
}

}  // namespace
}  // namespace graphsolve::testing
