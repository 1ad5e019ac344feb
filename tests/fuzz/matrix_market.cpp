#include "solver/study/io/matrix_market.hpp"

#include "tests/fuzz/fuzz.hpp"

using namespace graphsolve;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return testing::feed(data, size, [](std::string_view text) {
    const MatrixFile file = parse_matrix_market(text, "fuzz");
    testing::require(file.entries.size() <= 2 * text.size());
    testing::require(file.rhs.empty() || std::ssize(file.rhs) == file.rows);
    for (const MatrixEntry& entry : file.entries)
      testing::require(entry.row >= 0 && entry.row < file.rows && entry.column >= 0 &&
                       entry.column < file.columns);
    if (file.rows < 1000) testing::require(file.to_sparse().nonzeros() <= std::ssize(file.entries));
  });
}
