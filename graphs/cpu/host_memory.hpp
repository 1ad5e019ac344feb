#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace graphsolve {

/// What is installed, or less if a container or batch system sets a limit. `root` is for tests.
std::size_t host_memory_bytes(const std::filesystem::path& root = "/");

/// The addresses that this process may still take. Empty unless `ulimit -v` sets a limit.
std::optional<std::size_t> free_address_bytes();

}  // namespace graphsolve
