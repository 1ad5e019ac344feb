#include "graphs/cuda/gpu.hpp"
#include "graphs/cuda/handles.hpp"
#include "tests/graphs/test_kernels.hpp"
#include "tests/support/executors.hpp"
#include "tests/support/expect_error.hpp"

namespace graphsolve::testing {
namespace {

using GpuCapture = GpuTest;

void expect_recovery_from(const std::function<void(void*)>& illegal_call, const std::string& name) {
  const auto executor = make_gpu_executor();
  for (const Mode mode : {Mode::loop, Mode::replay}) {
    for (const int depth : {0, 1, 2}) {
      const Buffer<Flag> counter(*executor, std::vector<Flag>{5});
      Recorder rec;
      const std::function<void(int)> record = [&](int loops) {
        rec.run(CountDown{counter.data()});
        if (loops > 0) rec.loop_while(counter.data(), [&] { record(loops - 1); });
        if (loops == 0) rec.call(name, illegal_call);
      };
      record(depth);
      const auto runner = executor->make_runner({mode});
      EXPECT_TRUE(refuses<MachineError>([&] { runner->load(rec.finish()); }, {name}));
      EXPECT_TRUE(refuses([&] { runner->run(); }, {"nothing has been recorded"}));

      rec.loop_while(counter.data(), [&] { rec.run(CountDown{counter.data()}); });
      runner->load(rec.finish());
      runner->run();
      EXPECT_EQ(counter.download().front(), 0);
      EXPECT_EQ(cudaGetLastError(), cudaSuccess);
    }
  }
}

// CUDA itself invalidates the capture here, which is harsher than an exception of ours.
TEST_F(GpuCapture, AnIllegalCallLeavesTheStreamUsable) {
  expect_recovery_from([](void* stream) { GS_CUDA(cudaStreamSynchronize(static_cast<cudaStream_t>(stream))); },
                       "cudaStreamSynchronize");
  expect_recovery_from([](void* /*stream*/) { GS_CUDA(cudaDeviceSynchronize()); }, "cudaDeviceSynchronize");
}

TEST_F(GpuCapture, AnAbsentGpuIsNamed) {
  EXPECT_TRUE(refuses<MachineError>([] { make_gpu_executor(999); }, {"gpu:999"}));
}

}  // namespace
}  // namespace graphsolve::testing
