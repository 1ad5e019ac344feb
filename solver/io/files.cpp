#include "solver/io/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>

#include "graphsolve/errors.hpp"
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

}  // namespace

std::string read_file(const Path& path) {
  std::error_code error;
  if (fs::is_directory(path, error))
    throw InputError(fmt::format("cannot read {}: it is a folder", path.string()));
  std::ifstream in(path, std::ios::binary);
  std::string text;
  if (const auto size = fs::file_size(path, error); !error) text.reserve(size);
  std::array<char, 1 << 16> block{};
  while (in.read(block.data(), block.size()).gcount() > 0) text.append(block.data(), in.gcount());
  if (!in.eof()) throw InputError(fmt::format("cannot read {}: {}", path.string(), last_system_error()));
  return text;
}

void write_file(const Path& path, const std::function<void(std::ostream&)>& write) {
  require_writable(path);
  std::error_code error;
  if (fs::is_other(path, error)) {  // A pipe or a device must not be replaced.
    write_in_place(path, path, write);
    return;
  }
  const Path target = fs::weakly_canonical(fs::absolute(path), error);
  if (!error) fs::create_directories(target.parent_path(), error);
  if (error) fail_to_write(path, error.message());
  const Path partial =
      target.parent_path() / fmt::format(".{}.{}.partial", target.filename().string(), getpid());
  try {
    write_in_place(partial, path, write);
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
  std::error_code error;
  if (path.filename().empty() || fs::is_directory(path, error)) fail_to_write(path, "it is a folder");
  if (fs::exists(path, error) && access(path.c_str(), W_OK) != 0) fail_to_write(path, last_system_error());
  if (fs::is_other(path, error)) return;
  Path folder = fs::absolute(path).parent_path();
  while (!fs::exists(folder, error) && folder.has_relative_path()) folder = folder.parent_path();
  if (!fs::is_directory(folder, error)) fail_to_write(path, folder.string() + " is not a folder");
  if (access(folder.c_str(), W_OK) != 0) fail_to_write(path, last_system_error());
}

std::string extension_of(const Path& path) { return lower_case(path.extension().string()); }

}  // namespace graphsolve
