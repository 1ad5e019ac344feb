#include "graphs/api/device_choice.hpp"
#include "graphs/core/buffer.hpp"
#include "graphs/cuda/memory_pool.hpp"
#include "tests/faults/injection.hpp"
#include "tests/support/executors.hpp"
#include "tests/support/expect_error.hpp"

namespace graphsolve::testing {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

class GpuFaults : public GpuTest {
 protected:
  void TearDown() override { set_armed(false); }
};

TEST_F(GpuFaults, AnAutomaticChoiceNamesEachFailureAndNeverTakesTheCpu) {
  const long before = live_resources();
  for (long good_calls = 0; !HasFailure(); ++good_calls) {
    fail_after(good_calls);
    set_armed(true);
    try {
      const auto executor = choose_device({}).executor;
      EXPECT_TRUE(executor->is_gpu());
      const Buffer<char> small(*executor, 100);
      const Buffer<char> large(*executor, 64 * mebibyte);
      EXPECT_EQ(failed_call(), nullptr);
    } catch (const MachineError& error) {
      ASSERT_NE(failed_call(), nullptr) << error.what();
      EXPECT_TRUE(mentions(error.what(), {failed_call()}));
    }
    EXPECT_EQ(live_resources(), before);
    if (failed_call() == nullptr) break;
  }
}

TEST_F(GpuFaults, RunningOutOfMemoryEmptiesTheCache) {
  const auto executor = choose_device({}).executor;
  static_cast<void>(Buffer<char>(*executor, 16 * mebibyte));
  EXPECT_GT(MemoryPool::existing(current_gpu())->cached_bytes(), 0U);
  fail_after(0);
  set_armed(true);
  EXPECT_THROW(Buffer<char>(*executor, 64 * mebibyte), OutOfMemory);
  EXPECT_EQ(MemoryPool::existing(current_gpu())->cached_bytes(), 0U);
}

}  // namespace
}  // namespace graphsolve::testing
