#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "solver/study/io/byte_source.hpp"

struct zip;

namespace graphsolve {

/// The contents of an archive's files, by name.
using ZipMembers = std::map<std::string, std::string, std::less<>>;

inline bool is_zip(std::string_view bytes) {
  return bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6");
}

/// Unpacks files when they are asked for. It throws InputError if the archive is damaged, or its files go
/// beyond the limits of `require_modest_growth`. The archive's bytes must outlive it.
class ZipReader {
 public:
  ZipReader(std::string_view archive, std::size_t most_bytes);

  /// Each file's name, with its number.
  const std::map<std::string, std::size_t, std::less<>>& files() const { return files_; }
  std::string read(std::size_t number) const;
  /// A compressed file gives no source. Of any other, only the bytes that are looked at are read, unchecked.
  std::optional<ByteSource> open_stored(std::size_t number) const;
  /// Compares a file with its checksum, and keeps none of it.
  void verify(std::size_t number) const;

 private:
  std::shared_ptr<zip> archive_;
  std::size_t packed_bytes_, most_bytes_;
  std::map<std::string, std::size_t, std::less<>> files_;
  /// The sizes of the files read so far, by number. The limits hold for all of them together.
  mutable std::map<std::size_t, std::size_t> unpacked_bytes_;
};

/// The archive has no compression and no date, so that equal contents give equal bytes.
std::string zip_up(const ZipMembers& members);

}  // namespace graphsolve
