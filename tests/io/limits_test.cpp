#include <fmt/format.h>
#include <zlib.h>

#include "graphs/cpu/host_memory.hpp"
#include "solver/study/io/array_files.hpp"
#include "solver/study/study_run.hpp"
#include "tests/support/expect_error.hpp"
#include "tests/support/test_files.hpp"

namespace graphsolve::testing {
namespace {

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int n = 0; n < count; ++n) all += text;
  return all;
}

::testing::AssertionResult refuses_yaml(const std::string& more, const std::string& cause) {
  return refuses([&] { ConfigFile::from_text("problem:\n  grid: {cells: [4]}\n" + more).point(0); }, {cause});
}

/// Appends one gzip member.
void pack(const Path& path, const std::string& text, int times = 1) {
  gzFile file = gzopen(path.c_str(), "ab1");
  for (int n = 0; n < times; ++n) gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
}

TEST(Limits, OfAConfiguration) {
  EXPECT_TRUE(refuses_yaml(std::string(600'000, '#'), "524288 bytes allowed"));
  EXPECT_TRUE(refuses_yaml("a: [" + repeated("1,", 60'000) + "]", "50000 keys and values"));
  EXPECT_TRUE(refuses_yaml("a: " + repeated("[", 40) + repeated("]", 40), "32 levels"));
  EXPECT_TRUE(refuses_yaml("a: " + repeated("[", 45'000), "32 levels"));
  EXPECT_TRUE(refuses_yaml("a: " + repeated("{", 60'000), "50000 lists and maps"));
  std::string keys = "parameters:\n";
  for (int n = 0; n <= 1000; ++n) keys += fmt::format("  p{}: 1\n", n);
  EXPECT_TRUE(refuses_yaml(keys, "at most 1000 keys"));
  const std::string list = "[" + repeated("1,", 101) + "]";
  EXPECT_TRUE(
      refuses_yaml(fmt::format("sweep: {{solver.rtol: {0}, solver.atol: {0}}}", list), "at most 10000 points"));
}

TEST(Limits, OfAliases) {
  std::string laughs = "a0: &a0 [1]\n";
  for (int n = 1; n < 20; ++n)
    laughs += fmt::format("a{0}: &a{0} [{1}]\n", n, repeated(fmt::format("*a{}, ", n - 1), 9));
  EXPECT_TRUE(refuses_yaml(laughs, "with aliases expanded"));
  EXPECT_TRUE(refuses_yaml("a: &a " + std::string(100'000, 'x') + "\nb: [" + repeated("*a, ", 1000) + "]",
                           "with aliases expanded"));
}

TEST(Limits, OfAFormula) {
  EXPECT_EQ(Formula::compile("0" + repeated("+t", 49'999)).at_time(1), 49'999);
  EXPECT_TRUE(refuses_yaml("  source: 0" + repeated("+x", 50'000), "longer than 100000"));
  EXPECT_TRUE(refuses_yaml("  source: " + repeated("(", 1100), "more than 1000 deep"));
}

TEST(Limits, OfAFile) {
  const TemporaryFolder folder;
  const Path huge = folder.write("a.mtx", "");
  std::filesystem::resize_file(huge, largest_data_file + 1);
  EXPECT_TRUE(refuses([&] { read_system(huge); }, {"a.mtx", "bytes allowed"}));
  for (const char* header : {"coordinate real general\n1000000000 1000000000 5000000000\n1 1 1\n",
                             "array real general\n1000000000 1000000000\n1\n"}) {
    const Path boast = folder.write("boast.mtx", std::string("%%MatrixMarket matrix ") + header);
    EXPECT_TRUE(refuses([&] { read_system(boast); }, {"the file ends after 1 of"}));
  }
  const Path empty =
      folder.write("empty.mtx", "%%MatrixMarket matrix coordinate real general\n1000000000 3 0\n");
  EXPECT_TRUE(refuses([&] { read_vectors(empty, std::nullopt); }, {"empty.mtx"}));
}

TEST(Limits, OfMemoryAreCheckedBeforeAllocating) {
  ConfigFile file = ConfigFile::from_text(
      "problem: {grid: {cells: [1000, 1000, 1000]}}\nsolver: {method: gmres, restart: 1000}\nexecution: "
      "{device: cpu}");
  EXPECT_TRUE(refuses<OutOfMemory>([&] { run_study(file); }, {"out of memory"}));
}

TEST(Limits, OfAContainerCountAsTheHostsMemory) {
  const TemporaryFolder root;
  const std::size_t installed = host_memory_bytes(root.path());
  root.write("proc/self/cgroup", "0::/jobs/mine\n");
  root.write("sys/fs/cgroup/jobs/mine/memory.max", "max\n");
  EXPECT_EQ(host_memory_bytes(root.path()), installed);
  root.write("sys/fs/cgroup/jobs/memory.max", "5000\n");
  EXPECT_EQ(host_memory_bytes(root.path()), 5000U);
  root.write("proc/self/cgroup", "5:cpu:/a\n4:memory:/b\n");
  root.write("sys/fs/cgroup/memory/b/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(host_memory_bytes(root.path()), 7000U);
}

TEST(Gzip, UnpacksJoinedMembersAndRefusesDamageAndBombs) {
  const TemporaryFolder folder;
  pack(folder / "b.txt.gz", "1\n", 100'000);
  pack(folder / "b.txt.gz", "2\n");
  EXPECT_EQ(read_vectors(folder / "b.txt.gz", 100'001).back(), 2);
  EXPECT_TRUE(refuses([&] { read_file(folder / "b.txt.gz", 10'000); }, {"unpacks to more than 10000"}));
  std::filesystem::resize_file(folder / "b.txt.gz", std::filesystem::file_size(folder / "b.txt.gz") - 3);
  EXPECT_TRUE(refuses([&] { read_file(folder / "b.txt.gz"); }, {"b.txt.gz", "ends early"}));
  pack(folder / "bomb.gz", std::string(1 << 20, ' '), 40);
  EXPECT_TRUE(refuses([&] { read_file(folder / "bomb.gz"); }, {"100 times its size"}));
}

}  // namespace
}  // namespace graphsolve::testing
