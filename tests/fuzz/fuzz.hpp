#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "graphsolve/errors.hpp"
#include "solver/study/io/matrix_file.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's entry
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace graphsolve::testing {

/// A parser may refuse its input, and do nothing else wrong.
template <class Parse>
int feed(const std::uint8_t* data, std::size_t size, const Parse& parse) {
  try {
    parse(std::string_view(reinterpret_cast<const char*>(data), size));
  } catch (const InputError& error) {
    if (*error.what() == '\0') std::abort();
  }
  return 0;
}

inline void require(bool holds) {
  if (!holds) std::abort();
}

inline void require_inside(const MatrixFile& matrix) {
  for (const MatrixEntry& entry : matrix.entries)
    require(entry.row >= 0 && entry.row < matrix.rows && entry.column >= 0 && entry.column < matrix.columns);
}

}  // namespace graphsolve::testing
