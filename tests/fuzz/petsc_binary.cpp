#include "solver/study/io/petsc_binary.hpp"

#include "tests/fuzz/fuzz.hpp"

using namespace graphsolve;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return testing::feed(data, size, [](std::string_view bytes) {
    for (const MatrixFile& matrix : parse_petsc_binary(bytes, "fuzz").matrices) testing::require_inside(matrix);
  });
}
