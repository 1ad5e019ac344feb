#pragma once

#include <cstddef>
#include <filesystem>

namespace graphsolve {

/// What is installed, or less if a container or batch system sets a limit. `root` is for tests.
std::size_t host_memory_bytes(const std::filesystem::path& root = "/");

}  // namespace graphsolve
