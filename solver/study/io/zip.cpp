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

/// The bytes must outlive the source.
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

std::shared_ptr<zip_file_t> open_file(zip_t* archive, std::size_t number) {
  zip_file_t* file = zip_fopen_index(archive, number, 0);
  if (file == nullptr) refuse(zip_strerror(archive));
  return {file, zip_fclose};
}

/// libzip compares the checksum once it reaches the end.
void for_each_block(zip_t* archive, std::size_t number, const std::function<void(std::string_view)>& use) {
  const std::shared_ptr<zip_file_t> file = open_file(archive, number);
  std::array<char, 1 << 16> block{};
  while (const zip_int64_t made = zip_fread(file.get(), block.data(), block.size())) {
    if (made < 0) refuse(zip_file_strerror(file.get()));
    use({block.data(), static_cast<std::size_t>(made)});
  }
}

/// Keeps the last block that it read, since neighbouring bytes are mostly asked for next.
struct StoredFile {
  std::shared_ptr<zip_t> archive;
  std::shared_ptr<zip_file_t> file;
  std::size_t size = 0;
  std::size_t block_start = 0;
  std::string block{};

  std::string_view operator()(std::size_t offset, std::size_t count) {
    constexpr std::size_t smallest_block = 1024;
    if (offset < block_start || offset + count > block_start + block.size()) {
      block_start = offset;
      block.resize(std::min(std::max(count, smallest_block), size - offset));
      if (zip_fseek(file.get(), static_cast<zip_int64_t>(offset), SEEK_SET) != 0 ||
          zip_fread(file.get(), block.data(), block.size()) != std::ssize(block))
        refuse("a file is shorter than its entry says");
    }
    return std::string_view(block).substr(offset - block_start, count);
  }
};

}  // namespace

ZipReader::ZipReader(std::string_view archive, std::size_t most_bytes)
    : archive_(open_archive(source_of(archive), ZIP_RDONLY)),
      packed_bytes_(archive.size()),
      most_bytes_(most_bytes) {
  for (zip_int64_t number = 0; number < zip_get_num_entries(archive_.get(), 0); ++number) {
    const char* name = zip_get_name(archive_.get(), number, ZIP_FL_ENC_RAW);
    if (name == nullptr) refuse(zip_strerror(archive_.get()));
    if (!files_.try_emplace(name, number).second) refuse("two of its files have the same name");
  }
}

std::string ZipReader::read(std::size_t number) const {
  std::size_t of_others = 0;
  for (const auto& [other, size] : unpacked_bytes_) of_others += other != number ? size : 0;
  std::string bytes;
  // The sizes in the directory may be false, so only what comes out counts.
  for_each_block(archive_.get(), number, [&](std::string_view block) {
    require_modest_growth(packed_bytes_, of_others + bytes.size() + block.size(), most_bytes_);
    bytes += block;
  });
  unpacked_bytes_[number] = bytes.size();
  return bytes;
}

std::optional<ByteSource> ZipReader::open_stored(std::size_t number) const {
  zip_stat_t entry;
  if (zip_stat_index(archive_.get(), number, 0, &entry) != 0) refuse(zip_strerror(archive_.get()));
  if (entry.comp_method != ZIP_CM_STORE) return std::nullopt;
  if (entry.size > packed_bytes_) refuse("a file is shorter than its entry says");
  return ByteSource{entry.size, StoredFile{archive_, open_file(archive_.get(), number), entry.size}};
}

void ZipReader::verify(std::size_t number) const {
  for_each_block(archive_.get(), number, [](std::string_view /*block*/) {});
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
