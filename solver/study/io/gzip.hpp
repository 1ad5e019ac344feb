#pragma once

#include <string>
#include <string_view>

namespace graphsolve {

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

/// Throws InputError if the data is damaged, unpacks to over `most_bytes`, or grows as no real file does.
std::string gunzip(std::string_view packed, std::size_t most_bytes);

/// Throws InputError beyond the limits on unpacking, which hold for any format.
void require_modest_growth(std::size_t packed_bytes, std::size_t unpacked_bytes, std::size_t most_bytes);

}  // namespace graphsolve
