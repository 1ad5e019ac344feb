#include "solver/study/io/zip.hpp"

#include <fmt/format.h>
#include <zip.h>

#include <array>
#include <memory>

#include "graphsolve/errors.hpp"
#include "solver/study/io/gzip.hpp"

namespace graphsolve {
namespace {

using Source = std::unique_ptr<zip_source_t, void (*)(zip_source_t*)>;
using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

/// The bytes must outlive it.
Source source_of(std::string_view bytes) {
  Source source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), zip_source_free);
  if (!source) throw std::bad_alloc();
  return source;
}

[[noreturn]] void refuse(std::string_view reason) {
  throw InputError(fmt::format("its zip data is damaged: {}", reason));
}

Archive open_archive(const Source& source, int flags) {
  zip_error_t storage;
  zip_error_init(&storage);
  const std::unique_ptr<zip_error_t, void (*)(zip_error_t*)> error(&storage, zip_error_fini);
  Archive archive(zip_open_from_source(source.get(), flags, error.get()), zip_discard);
  if (!archive) refuse(zip_error_strerror(error.get()));
  // The archive has taken over one reference.
  zip_source_keep(source.get());
  return archive;
}

}  // namespace

ZipMembers unzip(std::string_view archive, std::size_t most_bytes) {
  const Source source = source_of(archive);
  const Archive opened = open_archive(source, ZIP_RDONLY);
  ZipMembers members;
  std::size_t total = 0;
  std::array<char, 1 << 16> block{};
  for (zip_int64_t number = 0; number < zip_get_num_entries(opened.get(), 0); ++number) {
    const char* name = zip_get_name(opened.get(), number, ZIP_FL_ENC_RAW);
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(opened.get(), number, 0),
                                                                 zip_fclose);
    if (name == nullptr || !file) refuse(zip_strerror(opened.get()));
    const auto [member, is_new] = members.try_emplace(name);
    if (!is_new) refuse("two of its files have the same name");
    // The sizes in the directory may be false, so only what comes out counts.
    while (const zip_int64_t made = zip_fread(file.get(), block.data(), block.size())) {
      if (made < 0) refuse(zip_file_strerror(file.get()));
      require_modest_growth(archive.size(), total += made, most_bytes);
      member->second.append(block.data(), made);
    }
  }
  return members;
}

std::string zip_up(const ZipMembers& members) {
  // All is in memory, so only a lack of that can fail.
  const auto require = [](bool worked) {
    if (!worked) throw std::bad_alloc();
  };
  constexpr zip_uint16_t first_day = 1U << 5U | 1U;
  const Source target = source_of({});
  Archive archive = open_archive(target, ZIP_TRUNCATE);
  for (const auto& [name, content] : members) {
    const Source source = source_of(content);
    const zip_int64_t number = zip_file_add(archive.get(), name.c_str(), source.get(), 0);
    require(number >= 0);
    zip_source_keep(source.get());
    require(zip_set_file_compression(archive.get(), number, ZIP_CM_STORE, 0) == 0 &&
            zip_file_set_dostime(archive.get(), number, 0, first_day, 0) == 0);
  }
  require(zip_close(archive.get()) == 0);
  std::ignore = archive.release();

  zip_stat_t written;
  require(zip_source_stat(target.get(), &written) == 0 && zip_source_open(target.get()) == 0);
  std::string bytes(written.size, '\0');
  require(zip_source_read(target.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  return bytes;
}

}  // namespace graphsolve
