#include <unistd.h>

#include "tests/support/embedding.hpp"
#include "tests/support/expect_error.hpp"

namespace graphsolve::testing {
namespace {

using Arrays = EmbeddingTest;
GS_ON_EVERY_EXECUTOR(Arrays);

TEST_P(Arrays, StartAtZeroAndKeepWhatTheyAreGiven) {
  for (const Memory memory : {Memory::device, Memory::managed, Memory::shareable}) {
    Array array(device(), 3, memory);
    EXPECT_EQ(array.download(), Vector(3));
    array.upload({1, 2, 3});
    EXPECT_TRUE(refuses([&] { array.upload({1}); }, {"1 values cannot fill an array of 3"}));
    EXPECT_EQ(array.download(), (Vector{1, 2, 3}));
  }
  EXPECT_TRUE(refuses([] { return Array(device(), -1); }, {"-1 values"}));
}

TEST_P(Arrays, AMappedOneSeesLaterWritesAndOutlivesItsOwner) {
  auto owner = std::make_unique<Array>(device(), 3, Memory::shareable);
  const int descriptor = owner->export_descriptor();
  const Array view = Array::from_descriptor(device(), descriptor, 3);
  EXPECT_TRUE(
      refuses([&] { return Array::from_descriptor(device(), descriptor, 1 << 20); }, {"is not an array of"}));
  close(descriptor);
  owner->upload({4, 5, 6});
  owner.reset();
  EXPECT_EQ(view.download(), (Vector{4, 5, 6}));
  EXPECT_TRUE(refuses([] { return Array::from_descriptor(device(), -1, 3); }, {"descriptor -1"}));
  EXPECT_TRUE(refuses([] { return Array(device(), 3).export_descriptor(); }, {"Memory::shareable"}));
}

TEST_P(Arrays, AReplayOfASolveFollowsTheirValues) {
  Options one_graph = options();
  one_graph.mode = Mode::loop;
  Solver solver(SmallSystem().arrays(), one_graph);
  Array b(device(), 3);
  Array x(device(), 3);
  Replay replay(device());
  EXPECT_TRUE(refuses([&] { replay.launch(); }, {"nothing has been recorded"}));
  replay.record([&](StreamHandle stream) { solver.enqueue(b, x, stream); });
  for (const double scale : {1, 5}) {
    b.upload({0, 0, 4 * scale});
    replay.launch();
    replay.wait();
    EXPECT_LE(max_difference(x.download(), {scale, 2 * scale, 3 * scale}), 1e-10);
  }
}

}  // namespace
}  // namespace graphsolve::testing
