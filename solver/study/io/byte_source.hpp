#pragma once

#include <functional>
#include <string_view>

namespace graphsolve {

/// Bytes that need not all be in memory.
struct ByteSource {
  std::size_t size = 0;
  /// The result lasts until the next call.
  std::function<std::string_view(std::size_t offset, std::size_t count)> at;

  /// The bytes must outlive the source.
  static ByteSource of(std::string_view bytes) {
    return {bytes.size(),
            [bytes](std::size_t offset, std::size_t count) { return bytes.substr(offset, count); }};
  }
};

}  // namespace graphsolve
