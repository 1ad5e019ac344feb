#pragma once

#include <map>
#include <string>
#include <string_view>

namespace graphsolve {

/// The contents of an archive's files, by name.
using ZipMembers = std::map<std::string, std::string, std::less<>>;

inline bool is_zip(std::string_view bytes) {
  return bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6");
}

/// Throws InputError if the archive is damaged, or beyond the limits of `require_modest_growth`.
ZipMembers unzip(std::string_view archive, std::size_t most_bytes);

/// Without compression, and with no date, so that equal contents give equal bytes.
std::string zip_up(const ZipMembers& members);

}  // namespace graphsolve
