#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "graphsolve/errors.hpp"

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

}  // namespace graphsolve::testing
