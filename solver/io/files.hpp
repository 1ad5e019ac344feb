#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <string>

namespace graphsolve {

using Path = std::filesystem::path;

/// Throws InputError.
std::string read_file(const Path& path);

/// Writes beside `path` and then renames, so that a failure never damages an earlier file. Makes missing
/// folders. Throws MachineError.
void write_file(const Path& path, const std::function<void(std::ostream&)>& write);
void write_file(const Path& path, const std::string& text);

/// Throws what `write_file` would, as far as can be known without writing.
void require_writable(const Path& path);

/// In lower case, with the dot.
std::string extension_of(const Path& path);

}  // namespace graphsolve
