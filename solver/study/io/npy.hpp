#pragma once

#include <functional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graphs/core/portable.hpp"
#include "solver/study/io/byte_source.hpp"

namespace graphsolve {

using Shape = std::vector<Count>;

/// Writes a shape as Python prints it: "(3, 4)" or "(5,)".
std::string to_string(const Shape& shape);

Count size_of(const Shape& shape);

struct NpyArray {
  Shape shape;
  /// The last index varies fastest.
  std::vector<double> values;
};

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Reads floats of 4 or 8 bytes and integers, in either order and byte order. `name` is for error messages.
NpyArray parse_npy(std::string_view bytes, const std::string& name);

/// Where a part of an array begins and ends along each axis of `shape`, which may have more axes of length 1.
struct ArrayPart {
  Shape shape, first, end;

  Count size() const;
  /// Calls `visit` with the position of each of its elements, as they lie in rows.
  void for_each(const std::function<void(Count)>& visit, std::size_t axis = 0, Count position = 0) const;
};

/// An array of which only the header has been read so far.
class NpyReader {
 public:
  NpyReader(ByteSource bytes, const std::string& name);

  const Shape& shape() const { return shape_; }
  NpyArray whole() const;
  /// The part's shape must have as many elements as the array.
  std::vector<double> values_in(const ArrayPart& part) const;
  /// The element at a row-major position.
  double operator[](Count position) const;

 private:
  void read_header();
  Count position_in_file(Count position) const;

  ByteSource bytes_;
  Shape shape_;
  std::size_t start_ = 0, bytes_each_ = 0;
  double (*decode_)(const char*, bool) = nullptr;
  bool is_big_endian_ = false, is_column_major_ = false;
};

/// Reads one string of ASCII, stored as bytes or as Unicode.
std::string parse_npy_text(std::string_view bytes, const std::string& name);

void write_npy(std::ostream& out, const Shape& shape, std::span<const double> values);

}  // namespace graphsolve
