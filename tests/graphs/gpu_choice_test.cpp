#include <iostream>
#include <thread>

#include "graphs/api/device_choice.hpp"
#include "graphs/cuda/driver_call.hpp"
#include "graphs/cuda/gpu.hpp"
#include "graphsolve/array.hpp"
#include "tests/graphs/scoped_variable.hpp"
#include "tests/graphs/small_programs.hpp"
#include "tests/support/executors.hpp"

namespace graphsolve::testing {
namespace {

using GpuChoice = GpuTest;

CUcontext current_context() {
  const DriverCall<PFN_cuCtxGetCurrent_v4000> get("cuCtxGetCurrent");
  CUcontext context = nullptr;
  get.check(get(&context));
  return context;
}

void use_everything_on(int ordinal) {
  const auto executor = make_gpu_executor(ordinal);
  const Buffer<double> x = zeros(*executor, 10);
  const Buffer<Flag> counter(*executor, 1);
  for (const Mode mode : {Mode::stream, Mode::replay, Mode::loop}) {
    const auto runner = executor->make_runner({mode});
    runner->load(adding_in_loops(x.view(), 1, counter.data()));
    runner->run();
    if (mode == Mode::loop) runner->enqueue(nullptr);
  }
  executor->interop().launch(nullptr, adding(x.view(), 1));
  executor->interop().wait_for_enqueued();
  executor->synchronize();
  executor->trim_memory();
  EXPECT_EQ(x.download().back(), 13);
  EXPECT_EQ(executor->interop().residence_of(x.data()), Residence::device);
  EXPECT_GT(executor->free_bytes(), 0U);
  EXPECT_FALSE(executor->name().empty());
  const auto range = executor->reserve_addresses(1);
  executor->map(*range, 0, range->granule());
  executor->unmap(*range, 0, range->granule());
  for (const Memory memory : {Memory::device, Memory::managed, Memory::shareable})
    EXPECT_EQ(Array(Device::gpu(ordinal), 1, memory).download().front(), 0);
}

// A runtime call outside a DeviceScope would leave GPU 0's context on the thread, so one GPU shows the fault.
TEST_F(GpuChoice, AThreadWithoutAContextIsLeftWithout) {
  std::thread([] {
    use_everything_on(static_cast<int>(survey_gpus().gpus.size()) - 1);
    EXPECT_EQ(current_context(), nullptr);
    EXPECT_EQ(current_gpu(), 0);
  }).join();
}

TEST_F(GpuChoice, TheCallersGpuStaysCurrent) {
  GS_CUDA(cudaSetDevice(0));
  auto* const before = current_context();
  use_everything_on(static_cast<int>(survey_gpus().gpus.size()) - 1);
  EXPECT_EQ(current_context(), before);
}

[[noreturn]] void choose_and_exit() {
  try {
    std::cerr << choose_device({}).executor->name();
  } catch (const MachineError& error) {
    std::cerr << error.what();
  }
  std::_Exit(0);
}

TEST_F(GpuChoice, KernelsThatCannotLoadAreAnErrorAndNoReasonForTheCpu) {
  // The driver reads these when it starts, so the check runs in a new process.
  ::testing::GTEST_FLAG(death_test_style) = "threadsafe";
  const ScopedVariable only_ptx("CUDA_FORCE_PTX_JIT", "1");
  const ScopedVariable no_ptx("CUDA_DISABLE_PTX_JIT", "1");
  const ScopedVariable no_cache("CUDA_CACHE_DISABLE", "1");
  EXPECT_EXIT(choose_and_exit(), ::testing::ExitedWithCode(0), "failed: .*cudaError");
}

}  // namespace
}  // namespace graphsolve::testing
