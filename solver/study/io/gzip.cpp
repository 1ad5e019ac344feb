#include "solver/study/io/gzip.hpp"

#define ZLIB_CONST
#include <fmt/format.h>
#include <zlib.h>

#include <array>
#include <memory>

#include "graphsolve/errors.hpp"

namespace graphsolve {

void require_modest_growth(std::size_t packed_bytes, std::size_t unpacked_bytes, std::size_t most_bytes) {
  constexpr std::size_t always_allowed = std::size_t{32} << 20U;
  constexpr std::size_t highest_ratio = 100;
  if (unpacked_bytes > most_bytes)
    throw InputError(fmt::format("it unpacks to more than {} bytes", most_bytes));
  if (unpacked_bytes > std::max(always_allowed, highest_ratio * packed_bytes)) {
    throw InputError(fmt::format(
        "it unpacks to over {} times its size; if that is right, unpack it first, or save it uncompressed",
        highest_ratio));
  }
}

std::string gunzip(std::string_view packed, std::size_t most_bytes) {
  constexpr int gzip_wrapper = 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);

  std::string text;
  std::array<char, 1 << 16> block{};
  for (std::size_t used = 0;;) {
    const auto offered = static_cast<uInt>(std::min(packed.size() - used, block.size()));
    stream.next_in = reinterpret_cast<const Bytef*>(packed.data() + used);
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK && status != Z_STREAM_END)
      throw InputError(
          fmt::format("its gzip data is damaged: {}", stream.msg != nullptr ? stream.msg : "it ends early"));
    used += offered - stream.avail_in;
    const std::size_t made = block.size() - stream.avail_out;
    require_modest_growth(used, text.size() + made, most_bytes);
    text.append(block.data(), made);
    if (status != Z_STREAM_END) continue;
    // Joined files unpack to the joined texts, and tapes pad with zeros.
    if (packed.find_first_not_of('\0', used) == std::string_view::npos) return text;
    inflateReset(&stream);
  }
}

}  // namespace graphsolve
