#pragma once

#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graphs/core/portable.hpp"

namespace graphsolve {

using Shape = std::vector<Count>;

/// As Python prints it: "(3, 4)" or "(5,)".
std::string to_string(const Shape& shape);

struct NpyArray {
  Shape shape;
  /// The last index varies fastest.
  std::vector<double> values;
};

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Floats of 4 or 8 bytes and integers, in either order and byte order. `name` is for error messages.
NpyArray parse_npy(std::string_view bytes, const std::string& name);

/// One string of ASCII, stored as bytes or as Unicode.
std::string parse_npy_text(std::string_view bytes, const std::string& name);

void write_npy(std::ostream& out, const Shape& shape, std::span<const double> values);

}  // namespace graphsolve
