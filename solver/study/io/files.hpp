#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <string>

namespace graphsolve {

using Path = std::filesystem::path;

inline constexpr std::size_t largest_data_file = std::size_t{128} << 30U;
inline constexpr std::size_t largest_configuration = std::size_t{512} << 10U;

/// Unpacks gzip. Throws InputError, or OutOfMemory before it reads a file that is too large to work on.
std::string read_file(const Path& path, std::size_t most_bytes = largest_data_file);

/// Writes beside `path` and then renames, so that a failure never damages an earlier file. Makes missing
/// folders. Throws MachineError.
void write_file(const Path& path, const std::function<void(std::ostream&)>& write);
void write_file(const Path& path, const std::string& text);

/// Throws what `write_file` would, short of a full disk. It leaves nothing behind.
void require_writable(const Path& path);

/// In lower case, with the dot. That of "b.npy.gz" is ".npy".
std::string unpacked_extension_of(const Path& path);
/// In lower case, with the dot.
std::string extension_of(const Path& path);

}  // namespace graphsolve
