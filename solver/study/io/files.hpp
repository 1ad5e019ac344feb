#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <string>

namespace graphsolve {

using Path = std::filesystem::path;

inline constexpr std::size_t largest_data_file = std::size_t{128} << 30U;
inline constexpr std::size_t largest_configuration = std::size_t{512} << 10U;

/// A file may take half the host's memory, because its bytes and what is parsed from them are there together.
std::size_t room_for_a_file();

/// Reads a whole file, and unpacks gzip. Throws InputError, or OutOfMemory before it reads a file that is too
/// large to work on.
std::string read_file(const Path& path, std::size_t most_bytes = largest_data_file);

/// Writes beside `path` and then renames, so that a failure never damages an earlier file. Makes missing
/// folders, follows links, and writes to a stream in place. Throws MachineError.
void write_file(const Path& path, const std::function<void(std::ostream&)>& write);
void write_file(const Path& path, const std::string& text);

/// Throws what `write_file` would, short of a full disk. It leaves nothing behind.
void require_writable(const Path& path);

/// An output is a stream if it is a pipe, a device, or an open descriptor such as /dev/stdout. These three
/// functions throw as `write_file` would.
bool is_stream(const Path& path);
Path target_of(const Path& path);
bool lead_to_one_file(const Path& first, const Path& second);

/// Replaces a leading ~, which a shell leaves alone in KEY=~/name. Throws InputError for another user's.
Path with_home_expanded(const std::string& name);

/// Gives what `extension_of` would, but looks past a .gz: for "b.npy.gz" it is ".npy".
std::string unpacked_extension_of(const Path& path);
/// The extension is in lower case, with the dot.
std::string extension_of(const Path& path);

}  // namespace graphsolve
