#include "solver/study/io/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "graphs/cpu/host_memory.hpp"
#include "graphsolve/errors.hpp"
#include "solver/study/io/gzip.hpp"
#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

namespace fs = std::filesystem;

std::string last_system_error() { return std::generic_category().message(errno); }

[[noreturn]] void fail_to_write(const Path& path, const std::string& reason) {
  throw MachineError(fmt::format("cannot write {}: {}", path.string(), reason));
}

void write_in_place(const Path& file, const Path& shown, const std::function<void(std::ostream&)>& write) {
  std::ofstream out(file, std::ios::binary);
  if (out) write(out);
  if (out) out.close();
  if (!out) fail_to_write(shown, last_system_error());
}

/// Where a name leads, even if the last link dangles, and the descriptor if it is such as /dev/stdout.
struct Destination {
  Path file;
  std::optional<int> descriptor{};
};

Destination follow_links(const Path& path) {
  constexpr int most_links = 40;
  std::error_code error;
  Path file = fs::absolute(path);
  for (int links = 0; links < most_links; ++links) {
    const Path folder = fs::weakly_canonical(file.parent_path(), error);
    if (error) fail_to_write(path, error.message());
    file = folder / file.filename();
    const std::optional<std::int64_t> number = parse_integer(file.filename().string());
    if (number && fs::equivalent(folder, "/proc/self/fd", error)) return {file, static_cast<int>(*number)};
    if (!fs::is_symlink(file, error)) return {file};
    file = folder / fs::read_symlink(file, error);
  }
  fail_to_write(path, std::generic_category().message(ELOOP));
}

/// Opening its name again would empty a log that the descriptor appends to.
void write_to_descriptor(int descriptor, const Path& shown, const std::function<void(std::ostream&)>& produce) {
  std::ostringstream out;
  out.exceptions(std::ios::badbit);
  produce(out);
  for (std::string_view rest = out.view(); !rest.empty();) {
    const ssize_t written = write(descriptor, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) fail_to_write(shown, last_system_error());
    rest.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

/// The name is short, so that it fits wherever the real name does, and different for every thread.
Path partial_file_in(const Path& folder) {
  return folder / fmt::format(".graphsolve.{}.{}.partial", getpid(), syscall(SYS_gettid));
}

/// Some file systems report a full disk only now, and without it a crash could leave the new name empty.
void flush_to_disk(const Path& file, const Path& shown) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  const bool flushed = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
  const int reason = errno;
  if (descriptor >= 0) close(descriptor);
  if (!flushed) fail_to_write(shown, std::generic_category().message(reason));
}

/// Returns the nearest folder above the file that exists, or an empty path for a stream.
Path check_destination(const Path& path) {
  std::error_code error;
  if (path.filename().empty() || fs::is_directory(path, error)) fail_to_write(path, "it is a folder");
  if (error == std::errc::filename_too_long || error == std::errc::too_many_symbolic_link_levels)
    fail_to_write(path, error.message());
  const Destination destination = follow_links(path);
  if (destination.descriptor) {
    const int flags = fcntl(*destination.descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) fail_to_write(path, "it is not open for writing");
    return {};
  }
  if (fs::exists(path, error) && access(path.c_str(), W_OK) != 0) fail_to_write(path, last_system_error());
  if (fs::is_other(path, error)) return {};
  Path folder = destination.file.parent_path();
  while (!fs::exists(folder, error) && folder.has_relative_path()) folder = folder.parent_path();
  if (!fs::is_directory(folder, error)) fail_to_write(path, folder.string() + " is not a folder");
  return folder;
}

std::string read_bytes(const Path& path, std::size_t most_bytes) {
  std::error_code error;
  if (fs::is_directory(path, error)) throw InputError("it is a folder");
  if (fs::is_character_file(path, error)) throw InputError("it is a device, not a file or a pipe");
  const std::size_t room = room_for_a_file();
  const auto check = [&](std::size_t size) {
    if (size > most_bytes) throw InputError(fmt::format("it has more than the {} bytes allowed", most_bytes));
    if (size > room) throw OutOfMemory(2 * size, 2 * room);
    return size;
  };
  std::ifstream in(path, std::ios::binary);
  if (!in) throw InputError(last_system_error());
  std::string text;
  if (const auto size = fs::file_size(path, error); !error) text.reserve(check(size));
  std::array<char, 1 << 16> block{};
  while (in.read(block.data(), block.size()).gcount() > 0) check(text.append(block.data(), in.gcount()).size());
  if (!in.eof()) throw InputError(last_system_error());
  if (is_gzip(text)) return gunzip(text, std::min(most_bytes, room));
  return text;
}

}  // namespace

std::size_t room_for_a_file() { return host_memory_bytes() / 2; }

std::string read_file(const Path& path, std::size_t most_bytes) {
  try {
    return read_bytes(path, most_bytes);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
  }
}

void write_file(const Path& path, const std::function<void(std::ostream&)>& write) {
  const bool is_replaced = !is_stream(path);
  const auto [target, descriptor] = follow_links(path);
  if (descriptor) {
    write_to_descriptor(*descriptor, path, write);
    return;
  }
  if (!is_replaced) {
    write_in_place(path, path, write);
    return;
  }
  std::error_code error;
  fs::create_directories(target.parent_path(), error);
  if (error) fail_to_write(path, error.message());
  const Path partial = partial_file_in(target.parent_path());
  try {
    write_in_place(partial, path, write);
    flush_to_disk(partial, path);
    if (const fs::file_status earlier = fs::status(target, error); fs::exists(earlier))
      fs::permissions(partial, earlier.permissions(), error);
    fs::rename(partial, target, error);
    if (error) fail_to_write(path, error.message());
  } catch (...) {
    fs::remove(partial, error);
    throw;
  }
}

void write_file(const Path& path, const std::string& text) {
  write_file(path, [&](std::ostream& out) { out << text; });
}

void require_writable(const Path& path) {
  const Path folder = check_destination(path);
  if (folder.empty()) return;
  // Permissions do not tell: they always favour root, and know nothing of quotas.
  const Path probe = partial_file_in(folder);
  if (!std::ofstream(probe)) fail_to_write(path, last_system_error());
  std::error_code ignored;
  fs::remove(probe, ignored);
}

bool is_stream(const Path& path) { return check_destination(path).empty(); }

Path target_of(const Path& path) { return follow_links(path).file; }

bool lead_to_one_file(const Path& first, const Path& second) {
  std::error_code absent;
  return fs::equivalent(first, second, absent) || target_of(first) == target_of(second);
}

Path with_home_expanded(const std::string& name) {
  const std::string first = name.substr(0, name.find('/'));
  std::error_code absent;
  if (!first.starts_with('~') || (first != "~" && (first == name || fs::is_directory(first, absent))))
    return name;
  const char* home = std::getenv("HOME");
  if (first != "~" || home == nullptr || *home == '\0')
    throw InputError(fmt::format("the home folder {} is not known; write the whole path", in_quotes(first)));
  return home + name.substr(1);
}

std::string unpacked_extension_of(const Path& path) {
  return extension_of(extension_of(path) == ".gz" ? path.stem() : path);
}

std::string extension_of(const Path& path) { return lower_case(path.extension().string()); }

}  // namespace graphsolve
