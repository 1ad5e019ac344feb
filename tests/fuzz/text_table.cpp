#include "solver/study/io/text_table.hpp"

#include "tests/fuzz/fuzz.hpp"

using namespace graphsolve;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return testing::feed(data, size, [](std::string_view text) {
    const NpyArray table = parse_text_table(text, "fuzz");
    testing::require(table.shape.at(0) * table.shape.at(1) == std::ssize(table.values));
  });
}
