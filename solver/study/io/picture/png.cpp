#include "solver/study/io/picture/png.hpp"

#include <zlib.h>

#include <new>

namespace graphsolve {
namespace {

std::string big_endian(std::size_t value) {
  std::string bytes;
  for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(value >> shift);
  return bytes;
}

const Bytef* bytes_of(const std::string& text) { return reinterpret_cast<const Bytef*>(text.data()); }

std::string chunk(const char* type, const std::string& content) {
  const std::string checked = type + content;
  return big_endian(content.size()) + checked + big_endian(crc32_z(0, bytes_of(checked), checked.size()));
}

std::string deflated(const std::string& raw) {
  uLongf size = compressBound(raw.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, bytes_of(raw), raw.size()) != Z_OK)
    throw std::bad_alloc();
  packed.resize(size);
  return packed;
}

}  // namespace

std::string encode_png(const Canvas& canvas) {
  const std::string eight_bits_with_palette{8, 3, 0, 0, 0};
  constexpr char unfiltered = 0;
  std::string colours;
  for (const Rgb& colour : palette()) colours.append(colour.begin(), colour.end());
  std::string rows;
  for (int y = 0; y < canvas.height(); ++y) {
    rows += unfiltered;
    for (int x = 0; x < canvas.width(); ++x) rows += static_cast<char>(canvas.at(x, y));
  }
  return "\x89PNG\r\n\x1a\n" +
         chunk("IHDR", big_endian(canvas.width()) + big_endian(canvas.height()) + eight_bits_with_palette) +
         chunk("PLTE", colours) + chunk("IDAT", deflated(rows)) + chunk("IEND", "");
}

}  // namespace graphsolve
