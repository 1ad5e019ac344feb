#include "solver/study/io/gzip.hpp"

#include "tests/fuzz/fuzz.hpp"

using namespace graphsolve;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return testing::feed(data, size, [](std::string_view text) {
    constexpr std::size_t most = 200'000;
    testing::require(gunzip(text, most).size() <= most);
  });
}
