#include "graphs/core/growing_arrays.hpp"

#include "solver/linalg/vector_kernels.hpp"
#include "tests/support/executors.hpp"
#include "tests/support/expect_error.hpp"

namespace graphsolve::testing {
namespace {

using Growth = ExecutorTest;
GS_ON_EVERY_EXECUTOR(Growth);

constexpr Count per_item = 1 << 17;  // 1 MiB of doubles

TEST_P(Growth, KeepsPointersValuesAndGraphs) {
  GrowingArrays arrays(executor(), 1000);
  Buffer<double> values;
  arrays.resize(1);
  arrays.fit(values, per_item);
  const View<double> first = values.view();
  run_now(executor(), first.size, Fill{first, 1});
  const auto runner = executor().make_runner(run_options());
  Recorder rec;
  rec.run(first.size, Combine{1, first, 1, first});
  runner->load(rec.finish());

  for (const Count items : {3, 7}) {
    arrays.resize(items);
    arrays.fit(values, per_item);
    runner->run();
  }
  ASSERT_EQ(values.data(), first.data);
  const View<double> rest{first.data + per_item, 6 * per_item};
  run_now(executor(), rest.size, Fill{rest, 9});
  std::vector<double> expected(7 * per_item, 9);
  std::fill_n(expected.begin(), per_item, 4);
  EXPECT_EQ(values.download(), expected);
  EXPECT_LE(executor().held_bytes(), 9U << 20);
}

TEST_P(Growth, ChangesNothingWhenMemoryRunsOut) {
  GrowingArrays arrays(executor(), 1000);
  std::array<Buffer<double>, 2> both;
  arrays.resize(2);
  for (auto& values : both) arrays.fit(values, per_item);
  run_now(executor(), both[0].size(), Fill{both[0].view(), 5});
  const std::size_t held = executor().held_bytes();

  executor().limit_memory(held + (9U << 20));
  EXPECT_TRUE(refuses<OutOfMemory>([&] { arrays.resize(10); }, {"out of memory"}));
  EXPECT_EQ(executor().held_bytes(), held);
  EXPECT_EQ(arrays.items(), 2);
  arrays.resize(6);
  EXPECT_EQ(both[0].download(), std::vector<double>(2 * per_item, 5));
  EXPECT_TRUE(refuses([&] { arrays.resize(1001); }, {"1000", "1001"}));
}

}  // namespace
}  // namespace graphsolve::testing
