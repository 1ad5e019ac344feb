#include "solver/study/io/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "graphsolve/errors.hpp"
#include "solver/study/io/byte_order.hpp"
#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

constexpr std::size_t most_axes = 8;

template <class T>
double widen(const char* source, bool big_endian) {
  return static_cast<double>(decode<T>(source, big_endian));
}

struct ElementType {
  std::string_view code;
  double (*decode)(const char*, bool);

  Count bytes() const { return code[1] - '0'; }
};

constexpr auto element_types = std::to_array<ElementType>({{"f8", widen<double>},
                                                           {"f4", widen<float>},
                                                           {"i8", widen<std::int64_t>},
                                                           {"i4", widen<std::int32_t>},
                                                           {"i2", widen<std::int16_t>},
                                                           {"i1", widen<std::int8_t>},
                                                           {"u8", widen<std::uint64_t>},
                                                           {"u4", widen<std::uint32_t>},
                                                           {"u2", widen<std::uint16_t>},
                                                           {"u1", widen<std::uint8_t>},
                                                           {"b1", widen<std::uint8_t>}});

std::string_view without_leading(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.size(), text.find_first_not_of(characters)));
}

/// What follows a key in the header, which is a Python dictionary.
std::string_view after_key(std::string_view header, std::string_view key) {
  const std::size_t at = header.find(key);
  if (at == std::string_view::npos) throw InputError(fmt::format("its header has no '{}'", key));
  return without_leading(header.substr(at + key.size()), "'\": ");
}

Shape parse_shape(std::string_view text) {
  const std::size_t close = text.find(')');
  if (!text.starts_with('(') || close == std::string_view::npos)
    throw InputError("its header has no valid shape");
  Shape shape;
  for (text = without_leading(text.substr(1, close - 1), " "); !text.empty();) {
    const std::string_view word = text.substr(0, text.find_first_of(", L"));
    const auto count = parse_integer(word);
    if (!count || *count < 0) throw InputError("its header has no valid shape");
    if (shape.size() == most_axes) throw InputError(fmt::format("its shape has over {} axes", most_axes));
    shape.push_back(*count);
    text = without_leading(text.substr(word.size()), ", L");
  }
  return shape;
}

/// Returns the header, and sets `end` to where the data begin.
std::string_view find_header(const ByteSource& bytes, std::size_t& end) {
  constexpr std::size_t longest_preamble = npy_magic.size() + 6;
  const std::string_view preamble = bytes.at(0, std::min(longest_preamble, bytes.size));
  if (!preamble.starts_with(npy_magic) || preamble.size() < longest_preamble)
    throw InputError("it is not a NumPy .npy file");
  const char version = preamble[npy_magic.size()];
  if (version < 1 || version > 3)
    throw InputError(fmt::format("its format version, {}, is unknown", int{version}));
  const char* field = &preamble[npy_magic.size() + 2];
  const std::size_t length =
      version == 1 ? decode<std::uint16_t>(field, false) : decode<std::uint32_t>(field, false);
  const std::size_t start = longest_preamble - (version == 1 ? 2 : 0);
  end = start + length;
  if (end > bytes.size) throw InputError("it ends inside its header");
  return bytes.at(start, length);
}

}  // namespace

std::string to_string(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

Count size_of(const Shape& shape) {
  return std::reduce(shape.begin(), shape.end(), Count{1}, std::multiplies());
}

Count ArrayPart::size() const {
  return std::inner_product(end.begin(), end.end(), first.begin(), Count{1}, std::multiplies(), std::minus());
}

void ArrayPart::for_each(const std::function<void(Count)>& visit, std::size_t axis, Count position) const {
  if (axis == shape.size()) {
    visit(position);
    return;
  }
  for (Count at = first[axis]; at < end[axis]; ++at) for_each(visit, axis + 1, position * shape[axis] + at);
}

NpyReader::NpyReader(ByteSource bytes, const std::string& name) : bytes_(std::move(bytes)) {
  try {
    read_header();
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", name, error.what()));
  }
}

void NpyReader::read_header() {
  const std::string_view header = find_header(bytes_, start_);
  std::string_view description = after_key(header, "descr");
  description = description.substr(0, description.find_first_of("'\""));
  const auto* type = std::ranges::find(element_types, without_leading(description, "<>|="), &ElementType::code);
  if (type == element_types.end()) {
    throw InputError(
        fmt::format("its element type is {}; save it as float64, float32 or integers", in_quotes(description)));
  }
  decode_ = type->decode;
  bytes_each_ = type->bytes();
  is_big_endian_ = description.starts_with('>');
  shape_ = parse_shape(after_key(header, "shape"));
  auto needed = static_cast<double>(bytes_each_);  // A product of counts could overflow.
  for (const Count count : shape_) needed *= static_cast<double>(count);
  if (needed != static_cast<double>(bytes_.size - start_)) {
    throw InputError(fmt::format("shape {} needs {:.0f} bytes of data, but it has {}", to_string(shape_),
                                 needed, bytes_.size - start_));
  }
  is_column_major_ = after_key(header, "fortran_order").starts_with("True");
}

Count NpyReader::position_in_file(Count position) const {
  if (!is_column_major_) return position;
  Count result = 0;
  for (std::size_t axis = shape_.size(); axis-- > 0;) {
    result = result * shape_[axis] + position % shape_[axis];
    position /= shape_[axis];
  }
  return result;
}

NpyArray NpyReader::whole() const {
  const std::string_view data = bytes_.at(start_, bytes_.size - start_);
  NpyArray array{shape_, std::vector<double>(data.size() / bytes_each_)};
  for (Count n = 0; n < std::ssize(array.values); ++n)
    array.values[n] = decode_(&data[position_in_file(n) * bytes_each_], is_big_endian_);
  return array;
}

double NpyReader::operator[](Count position) const {
  const std::string_view element = bytes_.at(start_ + position_in_file(position) * bytes_each_, bytes_each_);
  return decode_(&element.front(), is_big_endian_);
}

std::vector<double> NpyReader::values_in(const ArrayPart& part) const {
  std::vector<double> values;
  values.reserve(part.size());
  part.for_each([&](Count n) { values.push_back((*this)[n]); });
  return values;
}

NpyArray parse_npy(std::string_view bytes, const std::string& name) {
  return NpyReader(ByteSource::of(bytes), name).whole();
}

std::string parse_npy_text(std::string_view bytes, const std::string& name) {
  std::size_t start = 0;
  try {
    find_header(ByteSource::of(bytes), start);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", name, error.what()));
  }
  // Unicode strings have three zeros beside each ASCII character.
  std::string text(bytes.substr(start));
  std::erase(text, '\0');
  return text;
}

void write_npy(std::ostream& out, const Shape& shape, std::span<const double> values) {
  constexpr std::size_t preamble = 10;
  constexpr std::size_t alignment = 64;
  std::string header =
      fmt::format("{{'descr': '<f8', 'fortran_order': False, 'shape': {}, }}", to_string(shape));
  header.append(alignment - 1 - (preamble + header.size()) % alignment, ' ').push_back('\n');
  out << npy_magic << '\1' << '\0' << static_cast<char>(header.size() % 256)
      << static_cast<char>(header.size() / 256) << header;
  out.write(reinterpret_cast<const char*>(values.data()), static_cast<std::streamsize>(values.size_bytes()));
}

}  // namespace graphsolve
