#include "solver/study/io/npy.hpp"

#include <sstream>

#include "tests/fuzz/fuzz.hpp"

using namespace graphsolve;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return testing::feed(data, size, [](std::string_view text) {
    const NpyArray array = parse_npy(text, "fuzz");
    std::ostringstream written;
    write_npy(written, array.shape, array.values);
    const NpyArray again = parse_npy(written.str(), "fuzz");
    testing::require(again.shape == array.shape && again.values.size() == array.values.size());
  });
}
