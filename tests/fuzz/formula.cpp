#include "solver/fields/formula.hpp"

#include "tests/fuzz/fuzz.hpp"

using namespace graphsolve;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return testing::feed(data, size, [](std::string_view text) {
    const Formula formula = Formula::compile(text, {{"k", 2}});
    const double value = formula.at_time(0.5);
    const double again = formula.at_time(formula.varies_in_time() ? 0.5 : 7);
    testing::require(value == again || (std::isnan(value) && std::isnan(again)));
  });
}
